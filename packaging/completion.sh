# shellcheck shell=bash
# Completion for cusim. The build fills in the tables from what each command's --help prints.

# By command.
declare -gA _cusim_options
declare -gA _cusim_verbs
# By "COMMAND FLAG", for a flag that takes a value: its choices, or / for a file.
declare -gA _cusim_values

# _cusim_offer WORDS TYPED [PREFIX]
_cusim_offer() { mapfile -t COMPREPLY < <(compgen -W "$1" -P "${3:-}" -- "$2"); }

# An empty reply leaves it to bash, which completes the names of files.
_cusim() {
    local command=${COMP_WORDS[1]} typed=${COMP_WORDS[COMP_CWORD]} at=$((COMP_CWORD - 1)) word
    COMPREPLY=()
    if ((at == 0)) || [[ $at == 1 && $command == help ]]; then
        compopt +o default 2>/dev/null
        word="${!_cusim_options[*]}"
        [[ $typed != -* ]] || word='--help --version'
        _cusim_offer "$word" "$typed"
        return
    fi
    [[ -n $command && -n ${_cusim_options[$command]:-} ]] || return 0
    for word in "${COMP_WORDS[@]:2:at-1}"; do
        [[ $word != -- && $word != --args ]] || return 0
    done

    # bash makes three words of --flag=value.
    if [[ $typed == = ]]; then
        typed=''
    elif [[ ${COMP_WORDS[at]} == = ]]; then
        at=$((at - 1))
    fi
    local values=${_cusim_values[$command ${COMP_WORDS[at]}]-none} last=${typed##*,}
    if [[ $values == none && $typed == -* ]]; then
        _cusim_offer "${_cusim_options[$command]}" "$typed"
    elif [[ $values != none && $values != / ]]; then
        compopt +o default 2>/dev/null
        _cusim_offer "$values" "$last" "${typed%"$last"}"
    elif ((at == 1)); then
        _cusim_offer "${_cusim_verbs[$command]}" "$typed"
        ((${#COMPREPLY[@]} == 0)) || {
            compopt -o filenames 2>/dev/null
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
        }
    fi
}

complete -o default -F _cusim cusim

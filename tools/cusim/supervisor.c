#include "supervisor.h"

#include "abi/ledger.h"
#include "support/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int require_started(int result) {
    if (result < 0)
        fail(EXIT_UNSUPPORTED, "cannot start a process: %s", strerror(errno));
    return result;
}

static sigset_t set_of(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void raise_unblocked(int number) {
    sigset_t only = set_of(number), old;
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, &old);
    raise(number);
    sigprocmask(SIG_SETMASK, &old, NULL);
}

Supervisor supervisor_fork(Relay relay) {
    Supervisor supervisor = {
        .relay = relay, .ledger = require_started(ledger_create()), .awaited = set_of(SIGCHLD)};
    struct sigaction on_interrupt;
    sigaction(SIGINT, NULL, &on_interrupt);
    if (relay == RELAY_ALL)
        sigfillset(&supervisor.awaited);
    else if (on_interrupt.sa_handler != SIG_IGN)
        sigaddset(&supervisor.awaited, SIGINT);
    sigprocmask(SIG_BLOCK, &supervisor.awaited, &supervisor.old_mask);
    // Were it ignored, the child would vanish without a status.
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    // So that an orphan still has the ledger among its ancestors.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t parent = getpid();
    supervisor.child = require_started(fork());
    if (supervisor.child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            raise(SIGKILL);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &supervisor.old_mask, NULL);
    }
    return supervisor;
}

// A signal for the whole process group, such as Ctrl-C, has reached the program already, and a
// second would cut its report short. Nothing in a signal says whom it was for, so another member of
// the group is asked whether it has it too. Linux signals a group's newest member first.
typedef struct Witness {
    pid_t process;
    int socket;
} Witness;

static Witness witness_start(void) {
    int ends[2];
    require_started(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    Witness witness = {require_started(fork()), ends[0]};
    if (witness.process) {
        close(ends[1]);
        return witness;
    }
    close(ends[0]);
    for (unsigned char number; read(ends[1], &number, 1) == 1;) {
        sigset_t only = set_of(number);
        bool has_it = sigtimedwait(&only, NULL, &(struct timespec){0}) > 0;
        send(ends[1], &has_it, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

static bool witness_has(Witness witness, unsigned char number) {
    bool has_it = false;
    return send(witness.socket, &number, 1, MSG_NOSIGNAL) == 1 &&
           read(witness.socket, &has_it, 1) == 1 && has_it;
}

// pkill finds the witness by the command's name, and so looks like a signal for the group. It is
// better to repeat a SIGTERM than to lose it.
static void pass_on(int number, pid_t child, Witness witness) {
    if (number == SIGCONT)
        kill(witness.process, SIGCONT);
    if (number == SIGCONT || number == SIGTERM || !witness_has(witness, (unsigned char)number) ||
        getpgid(child) != getpgrp())
        kill(child, number);
}

// Keeps the program's latest status, and says whether it has ended.
static bool reap(pid_t child, int *status) {
    int change;
    for (pid_t changed; (changed = waitpid(-1, &change, WNOHANG | WUNTRACED | WCONTINUED)) > 0;) {
        if (changed != child)
            continue;
        *status = change;
        if (WIFEXITED(change) || WIFSIGNALED(change))
            return true;
    }
    return false;
}

static void read_ledger(int ledger, Ending *ending) {
    bool is_settled = ending->signal || status_is_cusims_own(ending->status);
    for (LedgerEntry entry; read(ledger, &entry, sizeof entry) == sizeof entry;) {
        if (entry.event == LEDGER_KERNEL_MATCHED) {
            ending->kernel_matched = true;
        } else if (!is_settled) {
            is_settled = true;
            if (ending->status != entry.event)
                ending->reporter = text_format("%.*s", (int)sizeof entry.program, entry.program);
            ending->status = entry.event;
        }
    }
    close(ledger);
}

Ending supervisor_wait(Supervisor *supervisor) {
    Witness witness = witness_start();
    Ending ending = {0};
    int status = 0, stop_request = 0;
    for (;;) {
        int number = sigwaitinfo(&supervisor->awaited, NULL);
        if (number > 0 && number != SIGCHLD)
            pass_on(number, supervisor->child, witness);
        if (number == SIGINT && supervisor->relay == RELAY_FIRST_INTERRUPT) {
            ending.interrupted = true;
            sigset_t only = set_of(SIGINT);
            sigdelset(&supervisor->awaited, SIGINT);
            sigprocmask(SIG_UNBLOCK, &only, NULL);
        }
        if (reap(supervisor->child, &status))
            break;
        // If the program stops as job control asked, so does the command. Either news may be first.
        if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
            stop_request = number;
        if (number == SIGCONT)
            stop_request = 0;
        if (stop_request && WIFSTOPPED(status)) {
            raise_unblocked(stop_request);
            stop_request = 0;
        }
    }
    close(witness.socket);
    kill(witness.process, SIGKILL);
    waitpid(witness.process, NULL, 0);
    if (supervisor->relay != RELAY_ALL)
        sigprocmask(SIG_SETMASK, &supervisor->old_mask, NULL);
    ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending.status = ending.signal ? 128 + ending.signal : WEXITSTATUS(status);
    read_ledger(supervisor->ledger, &ending);
    return ending;
}

void supervisor_name_reporter(Ending ending) {
    if (ending.reporter)
        fprintf(stderr, "cusim: a process of %s reported an error, so the status is %d\n",
                text_quote(ending.reporter), ending.status);
}

void supervisor_die_of(int signal) {
    prctl(PR_SET_DUMPABLE, 0); // the core file is the program's
    raise_unblocked(signal);
    _exit(128 + signal); // the first process of a container is immune
}

int supervisor_require_match(const Options *options, bool matched, int status) {
    if (!options->check || !options->kernel || matched)
        return status;
    fprintf(stderr,
            "cusim: error: --kernel %s matches no kernel that was launched, so nothing was "
            "checked; --verbose names each launch\n",
            text_quote(options->kernel));
    return status ? status : EXIT_USAGE;
}

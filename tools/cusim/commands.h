// The subcommands. Each takes the words after its name and returns the exit status.
#ifndef CUSIM_TOOL_COMMANDS_H
#define CUSIM_TOOL_COMMANDS_H

#include "support/text.h"

int command_cc(Words arguments);
int command_check(Words arguments);
int command_env(Words arguments);
int command_doctor(Words arguments);
int command_diff(Words arguments);
int command_gdb(Words arguments);
int command_profile(Words arguments);
int command_run(Words arguments);

#endif

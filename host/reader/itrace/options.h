/* The value of --itrace. */
#ifndef PERFHOST_ITRACE_OPTIONS_H
#define PERFHOST_ITRACE_OPTIONS_H

#include "util/error.h"
#include "util/memory.h"

enum { LONGEST_HISTORY = 1024 };

enum period_unit { PERIOD_NANOSECONDS, PERIOD_TICKS, PERIOD_INSTRUCTIONS };

struct itrace_options {
    bool instructions;
    bool branches;
    bool transactions;
    bool ptwrites;
    bool power;
    bool errors;
    bool hides_overflows;
    bool hides_losses;
    bool timeless;
    /* A thread keeps its call stack when it moves to another CPU. perf starts it afresh. */
    bool stacks_migrate;
    /* A branch must have one of these PH_BRANCH_ bits; 0 lets all through. */
    uint32_t branch_filter;
    enum period_unit unit;
    uint64_t period;
    /* The frames of a call chain and the entries of a branch stack; 0 for none. */
    uint32_t chain_depth;
    uint32_t branch_depth;
    /* How many samples to leave out at the start. */
    uint64_t skip;
};

/* NULL and "" give the default. */
MUST_USE struct error *itrace_options_parse(const char *text, struct itrace_options *options);

#endif

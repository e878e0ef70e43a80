/* Keeping the balance between the switches in a trace and their records. */
#include "itrace/pt/handover.h"

struct landmarks landmarks_find(struct code *code, const struct setup *setup)
{
    /* Only these sources have a record of every switch. */
    static const char *const RECORDERS[] = {
        [SWITCHES_TRACEPOINT] = "perf_trace_sched_switch", [SWITCHES_OF_CPU] = "__perf_event_task_sched_out"};
    const char *recorder = RECORDERS[setup->switches];
    const bool is_timeline_of_cpus = setup->per_cpu && !setup->timeless && !setup->sampled;
    if (!recorder || !is_timeline_of_cpus || (setup->attr.flags & ATTR_EXCLUDE_KERNEL))
        return (struct landmarks){0};
    const uint64_t switcher = code_find_kernel_function(code, "__switch_to");
    return (struct landmarks){switcher, switcher ? code_find_kernel_function(code, recorder) : 0};
}

enum landmark landmark_at(const struct landmarks *landmarks, const struct step *step)
{
    const uint32_t by_chance = PH_BRANCH_ASYNC | PH_BRANCH_CONDITIONAL | PH_BRANCH_TX_ABORT | PH_BRANCH_INTERRUPT;
    if (!step->to)
        return LANDMARK_DARKNESS;
    if (step->to == landmarks->recorder && (step->flags & PH_BRANCH_CALL))
        return LANDMARK_RECORDER;
    return step->to == landmarks->switcher && !(step->flags & by_chance) ? LANDMARK_SWITCH : LANDMARK_NONE;
}

int32_t handover_settle(struct handover *handover)
{
    const int32_t heir = handover->heir;
    *handover = (struct handover){.counting = true, .in_view = true, .heir = NO_THREAD};
    return heir;
}

int32_t handover_pass(struct handover *handover, enum landmark landmark)
{
    if (landmark == LANDMARK_SWITCH && (!handover->counting || --handover->balance == 0))
        return handover_settle(handover);
    handover->counting |= handover->in_view && landmark == LANDMARK_RECORDER;
    handover->in_view = true;
    if (landmark == LANDMARK_DARKNESS)
        *handover = (struct handover){.heir = handover->heir};
    return NO_THREAD;
}

bool handover_announce(struct handover *handover, int32_t tid)
{
    /* Only one record can wait. A second one shows that the trace has missed a switch. */
    const bool waits = handover->in_view && handover->balance == 0;
    handover->heir = waits ? tid : NO_THREAD;
    handover->counting = handover->in_view;
    if (handover->counting && handover->balance < 1)
        handover->balance++;
    return waits;
}

void handover_confirm(struct handover *handover, bool is_news)
{
    handover->heir = NO_THREAD;
    /* Old news is about the switch before the one that is owed a record. */
    if (is_news || !handover_is_owed(handover))
        handover->balance = 0;
}

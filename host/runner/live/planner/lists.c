/* From the plan of events to perf's -e and --filter. */
#include "live/planner/own_calls.h"
#include "live/planner/planner.h"

static bool is_own_call(const struct planner *planner, const struct planned_event *event)
{
    return planner->options->is_whole_system && event_is_system_call(event->spelling);
}

/* How many events from `first` on go into one -e. A --filter holds for all of an -e, so system calls get their own. */
static size_t count_alike(const struct planner *planner, size_t first, bool *are_own_calls)
{
    const struct planned_event *events = planner->plan.events.items;
    *are_own_calls = is_own_call(planner, &events[first]);
    size_t end = first + 1;
    for (; end < planner->plan.events.count && events[end].list == events[first].list; end++) {
        const bool is_own = is_own_call(planner, &events[end]);
        const bool is_alike =
            is_own == *are_own_calls && strcmp(events[end].filter ?: "", events[first].filter ?: "") == 0;
        if (!is_alike && !(events[end].group && events[end].group == events[end - 1].group))
            break;
        *are_own_calls &= is_own;
    }
    return end - first;
}

/* `after` are the arguments that followed the list. Where it is split, each part needs the filters among them. */
static void add_list(struct planner *planner, size_t list, char *const *after)
{
    word_list *words = &planner->options->words;
    const struct planned_event *events = planner->plan.events.items;
    bool is_split = false;
    for (size_t first = 0, count = 1; first < planner->plan.events.count; first += count, count = 1) {
        if (events[first].list != list)
            continue;
        for (char *const *word = after; is_split && *word && strcmp(*word, "-e") != 0; word++) {
            if (strcmp(*word, "--filter") == 0 || strcmp(*word, "--exclude-perf") == 0 ||
                strcmp(word[-1], "--filter") == 0)
                words_add(words, "%s", *word);
        }
        bool are_own_calls;
        count = count_alike(planner, first, &are_own_calls);
        AUTO_FREE char *spelled = event_plan_spell(events + first, count);
        words_add(words, "-e");
        words_add(words, "%s", spelled);
        if (events[first].filter && !events[first].group) {
            words_add(words, "--filter");
            words_add(words, "%s", events[first].filter);
        }
        if (are_own_calls)
            exclude_own_calls(words);
        is_split = true;
    }
}

void planner_add_requested_events(struct planner *planner)
{
    const struct planned_event *events = planner->plan.events.items;
    for (size_t at = 0; at < planner->plan.events.count; at++)
        if (events[at].list > planner->given_lists && (!at || events[at].list != events[at - 1].list))
            add_list(planner, events[at].list, (char *const[]){NULL});
}

void planner_add_given(struct planner *planner)
{
    char *const *given = planner->given.items;
    for (size_t at = 0, lists = 0; at < planner->given.count; at++) {
        if (strcmp(given[at], "-e") == 0 && at + 1 < planner->given.count) {
            add_list(planner, ++lists, given + at + 2);
            at++;
        } else {
            words_add(&planner->options->words, "%s", given[at]);
        }
    }
}

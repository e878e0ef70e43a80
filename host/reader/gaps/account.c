#include "gaps/account.h"

#include <pthread.h>

#include "gaps/gap.h"
#include "util/strings.h"

struct account {
    pthread_mutex_t lock;
    struct strings gaps;
    struct strings printed_gaps;
};

struct account *account_new(void)
{
    struct account *account = NEW(struct account);
    pthread_mutex_init(&account->lock, NULL);
    return account;
}

void account_free(struct account *account)
{
    pthread_mutex_destroy(&account->lock);
    strings_free(&account->gaps);
    strings_free(&account->printed_gaps);
    free(account);
}

static void add(struct account *account, struct strings *gaps, const char *gap)
{
    pthread_mutex_lock(&account->lock);
    strings_intern(gaps, gap);
    pthread_mutex_unlock(&account->lock);
}

void account_add(struct account *account, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *gap = must_vformat(format, arguments);
    va_end(arguments);
    add(account, &account->gaps, gap);
}

void account_report(struct account *account, const struct gap *gap)
{
    account_add(account, "%s changed while it was read. Run again once it is written.", gap->subject);
}

void account_note(struct account *account, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *gap = must_vformat(format, arguments);
    va_end(arguments);
    add(account, &account->printed_gaps, gap);
}

void account_visit(struct account *account, void (*visit)(void *context, const char *gap, bool printed), void *context)
{
    pthread_mutex_lock(&account->lock);
    /* Workers add theirs in any order. */
    AUTO_FREE const char **gaps = strings_in_order(&account->gaps);
    for (size_t at = 0; at < account->gaps.by_id.count; at++)
        visit(context, gaps[at], false);
    for (size_t at = 0; at < account->printed_gaps.by_id.count; at++)
        visit(context, account->printed_gaps.by_id.items[at], true);
    pthread_mutex_unlock(&account->lock);
}

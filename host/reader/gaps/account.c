#include "gaps/account.h"

#include <pthread.h>

struct account {
    pthread_mutex_t lock;
    struct gaps gaps;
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
    gaps_free(&account->gaps);
    free(account);
}

void account_report(struct account *account, const struct gap *gap)
{
    pthread_mutex_lock(&account->lock);
    gaps_add_once(&account->gaps, gap);
    pthread_mutex_unlock(&account->lock);
}

void account_copy(struct account *account, const char *label, struct gaps *gaps)
{
    pthread_mutex_lock(&account->lock);
    for (size_t at = 0; at < account->gaps.list.count; at++)
        gaps_add_of(gaps, label, account->gaps.list.items[at]);
    pthread_mutex_unlock(&account->lock);
}

void account_restart(struct account *account)
{
    pthread_mutex_lock(&account->lock);
    struct gaps lasting = {0};
    for (size_t at = 0; at < account->gaps.list.count; at++) {
        const struct gap *gap = &account->gaps.list.items[at];
        if (!*gap->owner && !*gap->subject && !*gap->detail)
            gaps_add(&lasting, gap);
    }
    gaps_free(&account->gaps);
    account->gaps = lasting;
    pthread_mutex_unlock(&account->lock);
}

#include "util/account.h"

#include <pthread.h>

#include "util/strings.h"

struct account {
    pthread_mutex_t lock;
    struct strings gaps;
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
    free(account);
}

void account_add(struct account *account, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *gap = must_vformat(format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&account->lock);
    strings_intern(&account->gaps, gap);
    pthread_mutex_unlock(&account->lock);
}

static int alphabetically(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void account_append_to(struct account *account, char **text)
{
    pthread_mutex_lock(&account->lock);
    const string_list *gaps = &account->gaps.by_id;
    AUTO_FREE const char **sorted = must_allocate(gaps->count, sizeof *sorted);
    for (size_t at = 0; at < gaps->count; at++)
        sorted[at] = gaps->items[at];
    qsort(sorted, gaps->count, sizeof *sorted, alphabetically);
    for (size_t at = 0; at < gaps->count; at++)
        append_format(text, "\n%s", sorted[at]);
    pthread_mutex_unlock(&account->lock);
}

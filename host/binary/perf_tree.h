/* A red-black tree of address ranges. Where symbols overlap, the one that perf prints is the first that its search
 * meets, so to print the same we must grow a tree of the same shape. */
#ifndef PERFHOST_BINARY_PERF_TREE_H
#define PERFHOST_BINARY_PERF_TREE_H

#include "util/hash.h"

struct perf_tree;

/* For ids below `capacity`. */
struct perf_tree *perf_tree_new(size_t capacity);
void perf_tree_free(struct perf_tree *tree);

/* `last` is the range's last address. It goes after the ranges that have the same start. */
void perf_tree_insert(struct perf_tree *tree, uint32_t id, uint64_t start, uint64_t last);
void perf_tree_erase(struct perf_tree *tree, uint32_t id);
/* NO_ID when the search meets no range with the address, even if the tree has one. */
uint32_t perf_tree_find(const struct perf_tree *tree, uint64_t address);

#endif

#include "binary/perf_tree.h"

/* The textbook's algorithm. The node of an id is at index id + 1; index 0 is the black leaf. */
struct node {
    uint64_t start;
    uint64_t last;
    uint32_t child[2];
    uint32_t parent;
    bool red;
};

struct perf_tree {
    struct node *nodes;
    uint32_t root;
};

enum { LEFT, RIGHT };

struct perf_tree *perf_tree_new(size_t capacity)
{
    struct perf_tree *tree = NEW(struct perf_tree);
    tree->nodes = must_allocate(capacity + 1, sizeof *tree->nodes);
    return tree;
}

void perf_tree_free(struct perf_tree *tree)
{
    if (tree)
        free(tree->nodes);
    free(tree);
}

static int side_of(const struct node *nodes, uint32_t at)
{
    return nodes[nodes[at].parent].child[LEFT] == at ? LEFT : RIGHT;
}

static void attach(struct node *nodes, uint32_t parent, int side, uint32_t child)
{
    nodes[parent].child[side] = child;
    nodes[child].parent = parent;
}

static void replace(struct perf_tree *tree, uint32_t old, uint32_t with)
{
    struct node *nodes = tree->nodes;
    if (nodes[old].parent) {
        attach(nodes, nodes[old].parent, side_of(nodes, old), with);
    } else {
        tree->root = with;
        nodes[with].parent = 0;
    }
}

/* Moves a node down to `side`. */
static void rotate(struct perf_tree *tree, uint32_t at, int side)
{
    struct node *nodes = tree->nodes;
    const uint32_t riser = nodes[at].child[!side];
    const uint32_t leaf_parent = nodes[0].parent;
    attach(nodes, at, !side, nodes[riser].child[side]);
    nodes[0].parent = leaf_parent;
    replace(tree, at, riser);
    attach(nodes, riser, side, at);
}

static void repair_red_pair(struct perf_tree *tree, uint32_t at)
{
    struct node *nodes = tree->nodes;
    while (nodes[nodes[at].parent].red) {
        const uint32_t parent = nodes[at].parent;
        const uint32_t grandparent = nodes[parent].parent;
        const int side = side_of(nodes, parent);
        const uint32_t uncle = nodes[grandparent].child[!side];
        if (nodes[uncle].red) {
            nodes[parent].red = nodes[uncle].red = false;
            nodes[grandparent].red = true;
            at = grandparent;
        } else if (side_of(nodes, at) != side) {
            rotate(tree, parent, side);
            at = parent;
        } else {
            nodes[parent].red = false;
            nodes[grandparent].red = true;
            rotate(tree, grandparent, !side);
        }
    }
    nodes[tree->root].red = false;
}

void perf_tree_insert(struct perf_tree *tree, uint32_t id, uint64_t start, uint64_t last)
{
    struct node *nodes = tree->nodes;
    uint32_t parent = 0;
    uint32_t *link = &tree->root;
    while (*link) {
        parent = *link;
        link = &nodes[parent].child[start < nodes[parent].start ? LEFT : RIGHT];
    }
    *link = id + 1;
    nodes[id + 1] = (struct node){.start = start, .last = last, .parent = parent, .red = true};
    repair_red_pair(tree, id + 1);
}

static void repair_missing_black(struct perf_tree *tree, uint32_t at)
{
    struct node *nodes = tree->nodes;
    while (at != tree->root && !nodes[at].red) {
        const uint32_t parent = nodes[at].parent;
        const int side = side_of(nodes, at);
        const uint32_t sibling = nodes[parent].child[!side];
        const uint32_t near = nodes[sibling].child[side];
        const uint32_t far = nodes[sibling].child[!side];
        if (nodes[sibling].red) {
            nodes[sibling].red = false;
            nodes[parent].red = true;
            rotate(tree, parent, side);
        } else if (nodes[far].red) {
            nodes[sibling].red = nodes[parent].red;
            nodes[parent].red = nodes[far].red = false;
            rotate(tree, parent, side);
            return;
        } else if (nodes[near].red) {
            nodes[near].red = false;
            nodes[sibling].red = true;
            rotate(tree, sibling, !side);
        } else {
            nodes[sibling].red = true;
            at = parent;
        }
    }
    nodes[at].red = false;
}

void perf_tree_erase(struct perf_tree *tree, uint32_t id)
{
    struct node *nodes = tree->nodes;
    const uint32_t gone = id + 1;
    /* The node that leaves its place: this one, or its successor if it has two children. */
    uint32_t mover = gone;
    if (nodes[gone].child[LEFT] && nodes[gone].child[RIGHT]) {
        for (mover = nodes[gone].child[RIGHT]; nodes[mover].child[LEFT];)
            mover = nodes[mover].child[LEFT];
    }
    const uint32_t orphan = nodes[mover].child[nodes[mover].child[LEFT] ? LEFT : RIGHT];
    const bool lost_black = !nodes[mover].red;
    replace(tree, mover, orphan);
    if (mover != gone) {
        const uint32_t orphan_parent = nodes[orphan].parent;
        replace(tree, gone, mover);
        attach(nodes, mover, LEFT, nodes[gone].child[LEFT]);
        attach(nodes, mover, RIGHT, nodes[gone].child[RIGHT]);
        nodes[mover].red = nodes[gone].red;
        nodes[orphan].parent = orphan_parent == gone ? mover : orphan_parent;
    }
    if (lost_black)
        repair_missing_black(tree, orphan);
}

uint32_t perf_tree_find(const struct perf_tree *tree, uint64_t address)
{
    for (uint32_t at = tree->root; at;) {
        const struct node *node = &tree->nodes[at];
        if (node->start <= address && address <= node->last)
            return at - 1;
        at = node->child[address < node->start ? LEFT : RIGHT];
    }
    return NO_ID;
}

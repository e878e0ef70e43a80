/* A program or a library that may get probes: its functions, and where each of its bodies of code starts and ends. */
#ifndef PERFHOST_PROBES_CODE_FILE_H
#define PERFHOST_PROBES_CODE_FILE_H

#include <sys/stat.h>

#include "binary/binary_cache.h"
#include "gaps/account.h"
#include "probes/body.h"
#include "unwind/architecture.h"

/* Where a file is, for the program that uses it. */
struct location {
    /* What opens it here. */
    char *path;
    /* The program's root folder, or ""; and the file's path from there. */
    char *root;
    char *name;
};

/* Addresses are link addresses. */
struct code_file {
    char *name;
    /* Open for the whole run, so that what is probed is what was decoded. */
    int descriptor;
    struct stat status;
    /* A shared mapping. A private one would show the breakpoints of whoever else probes the file. */
    const uint8_t *image;
    struct binary *binary;
    const struct elf_file *elf;
    bool is_go;
    const struct architecture *architecture;
    struct decoder *decoder;
};

MUST_USE struct error *code_file_open(const struct location *location, struct binary_cache *binary_cache,
                                      struct account *account, struct code_file **file);
void code_file_close(struct code_file *file);

/* Sets up, but does not decode, the body that has an address. False if neither symbols nor unwind data know one. */
bool code_file_find_body(const struct code_file *file, uint64_t address, struct body *body);
/* The same for a few instructions that end in a jump, as a linker adds them without a name. */
bool code_file_find_veneer(const struct code_file *file, uint64_t address, struct body *body);
/* False if unwind data shows that a function's symbol points into an instruction, as that of another layout may. */
bool code_file_may_start_at(const struct code_file *file, uint64_t address);

/* Whether the stack is as it was when the function was entered. */
enum frame_state { FRAME_UNKNOWN, FRAME_EMPTY, FRAME_IN_USE };
enum frame_state code_file_frame_at(const struct code_file *file, uint64_t address);

/* The first address from this one on that has no nop. */
uint64_t code_file_skip_padding(const struct code_file *file, uint64_t address);
/* Whether the linker made one function of several that had the same code. */
bool code_file_is_folded_at(const struct code_file *file, uint64_t address);
/* A name for messages, for the caller to free. */
char *code_file_name_at(const struct code_file *file, uint64_t address);
/* The function that the PLT entry at an address stands for, for the caller to free; or NULL. */
char *code_file_import_at(const struct code_file *file, uint64_t address);

#endif

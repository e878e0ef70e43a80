#include "load/inspect.h"

#include <ctype.h>
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/os/files.h"

/* The linker defines it: this program's own ELF header. */
extern const ElfW(Ehdr) __ehdr_start; /* NOLINT(bugprone-reserved-identifier) */

static const char build_it_again[] = "Build it again, as `perfhost new` shows.";

/* A shared object as the dynamic linker will see it: through its program headers, for it need not have sections. */
struct shared_object {
    struct bytes file;
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

static const char *machine_name(unsigned machine)
{
    switch (machine) {
    case EM_X86_64:
        return "x86-64";
    case EM_AARCH64:
        return "arm64";
    case EM_386:
        return "32-bit x86";
    case EM_ARM:
        return "32-bit ARM";
    case EM_S390:
        return "s390";
    case EM_PPC64:
        return "ppc64";
    case EM_RISCV:
        return "RISC-V";
    default:
        return "another architecture";
    }
}

static struct error *check_elf(const char *path, struct shared_object *object)
{
    const struct bytes file = object->file;
    if (file.size < SELFMAG || memcmp(file.data, ELFMAG, SELFMAG) != 0)
        return error_failed("%s is not an ELF shared object.\nA plugin is a .so file built with -shared -fPIC, or one "
                            ".c, .cc or .rs file.",
                            path);
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)cursor_at(file, 0, sizeof *header, false).at;
    if (header &&
        (header->e_machine != __ehdr_start.e_machine || memcmp(header->e_ident, __ehdr_start.e_ident, EI_VERSION) != 0))
        return error_failed("%s is built for %s, and this machine is %s.\nBuild it again on this machine.", path,
                            machine_name(header->e_machine == __ehdr_start.e_machine ? EM_NONE : header->e_machine),
                            machine_name(__ehdr_start.e_machine));
    if (header && header->e_type != ET_DYN)
        return error_failed("%s is %s, not a shared object.\nLink it with -shared -fPIC.", path,
                            header->e_type == ET_REL ? "an object file" : "a program");

    bool whole = header && header->e_phoff % sizeof(uint64_t) == 0;
    if (whole) {
        object->segment_count = header->e_phnum;
        object->segments =
            (const ElfW(Phdr) *)cursor_at(file, header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr)), false).at;
        whole = object->segments;
    }
    for (size_t at = 0; whole && at < object->segment_count; at++)
        whole = object->segments[at].p_type != PT_LOAD ||
                !cursor_at(file, object->segments[at].p_offset, object->segments[at].p_filesz, false).overran;
    return whole ? NULL : error_failed("%s is cut short or damaged.\nCopy it again, or build it again.", path);
}

/* A cursor from a load address to the end of its segment. */
static struct cursor at_address(const struct shared_object *object, uint64_t address)
{
    for (const ElfW(Phdr) *segment = object->segments; segment < object->segments + object->segment_count; segment++) {
        const uint64_t inside = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && inside < segment->p_filesz)
            return cursor_at(object->file, segment->p_offset + inside, segment->p_filesz - inside, false);
    }
    return (struct cursor){.overran = true};
}

static struct cursor dynamic_table(const struct shared_object *object, int64_t tag)
{
    for (const ElfW(Phdr) *segment = object->segments; segment < object->segments + object->segment_count; segment++) {
        struct cursor in = at_address(object, segment->p_vaddr);
        ElfW(Dyn) entry;
        while (segment->p_type == PT_DYNAMIC && (cursor_copy(&in, &entry, sizeof entry), entry.d_tag != DT_NULL))
            if (entry.d_tag == tag)
                return at_address(object, entry.d_un.d_ptr);
    }
    return (struct cursor){.overran = true};
}

/* Only the hash tables tell how many dynamic symbols there are. */
static uint64_t count_symbols(const struct shared_object *object)
{
    struct cursor in = dynamic_table(object, DT_GNU_HASH);
    if (in.overran) {
        in = dynamic_table(object, DT_HASH);
        cursor_u32(&in);
        return cursor_u32(&in);
    }
    const uint32_t bucket_count = cursor_u32(&in);
    const uint32_t first_hashed = cursor_u32(&in);
    const uint32_t filter_words = cursor_u32(&in);
    cursor_u32(&in);
    cursor_array(&in, filter_words, sizeof(ElfW(Addr)));
    uint64_t last = 0;
    for (uint32_t bucket = 0; bucket < bucket_count && !in.overran; bucket++) {
        const uint32_t start = cursor_u32(&in);
        last = MAX(last, start);
    }
    /* The last chain ends at a word with its lowest bit set. */
    cursor_array(&in, last - first_hashed, sizeof(uint32_t));
    while (!(cursor_u32(&in) & 1) && !in.overran)
        last++;
    return last + 1;
}

static bool find_symbol(const struct shared_object *object, const char *name, bool defined, ElfW(Sym) * symbol)
{
    struct cursor symbols = dynamic_table(object, DT_SYMTAB);
    const struct cursor names = dynamic_table(object, DT_STRTAB);
    for (uint64_t left = count_symbols(object); left && !symbols.overran; left--) {
        cursor_copy(&symbols, symbol, sizeof *symbol);
        struct cursor text = names;
        cursor_bytes(&text, symbol->st_name);
        if ((symbol->st_shndx != SHN_UNDEF) == defined && strcmp(cursor_string(&text), name) == 0)
            return true;
    }
    return false;
}

static bool find_export(const struct shared_object *object, const char *name, ElfW(Sym) * symbol)
{
    return find_symbol(object, name, true, symbol);
}

/* The runtime would end the process as it is loaded, as it has to come before the C library. */
static struct error *check_sanitizer(const char *path, const struct shared_object *object)
{
    static const char entry[] = "__asan_init";
    ElfW(Sym) symbol;
    if (!find_symbol(object, entry, false, &symbol) || dlsym(RTLD_DEFAULT, entry))
        return NULL;
    return error_failed("%s is built with AddressSanitizer, whose runtime must be loaded first.\n"
                        "For gcc, run: LD_PRELOAD=$(cc -print-file-name=libasan.so) perfhost ...",
                        path);
}

static struct error *open_shared_object(const char *path, struct shared_object *object)
{
    *object = (struct shared_object){0};
    if (map_regular_file(path, &object->file))
        return check_elf(path, object);
    return error_failed("cannot read %s: %s.\n%s", path, errno == EINVAL ? "it is not a regular file" : strerror(errno),
                        errno == EACCES ? "Make it readable." : "Check the path, and that it has been built.");
}

struct error *inspect_shared_object(const char *path, const char *const *names, bool *exports)
{
    struct shared_object object;
    struct error *error = open_shared_object(path, &object);
    ElfW(Sym) symbol;
    for (*exports = false; !error && *names; names++)
        *exports |= find_export(&object, *names, &symbol);
    unmap_file(&object.file);
    return error;
}

static bool is_valid_name(const char name[static PH_NAME_SIZE])
{
    const size_t length = strnlen(name, PH_NAME_SIZE);
    for (size_t at = 0; at < length; at++)
        if (!isalnum((unsigned char)name[at]) && name[at] != '-' && name[at] != '_')
            return false;
    return length > 0 && length < PH_NAME_SIZE;
}

static struct error *read_head(const char *path, const struct shared_object *object, const ElfW(Sym) * entry,
                               ph_plugin *head)
{
    const size_t head_size = offsetof(ph_plugin, name) + PH_NAME_SIZE;
    struct cursor in = at_address(object, entry->st_value);
    cursor_copy(&in, head, MIN(head_size, entry->st_size));
    if (ELF64_ST_TYPE(entry->st_info) != STT_OBJECT || in.overran || head->abi_major == 0)
        return error_failed(
            "%s exports " PH_ENTRY_NAME ", but not as a constant ph_plugin.\nDeclare it with PH_PLUGIN.", path);
    if (head->abi_major != PH_ABI_MAJOR || head->required_minor > PH_ABI_MINOR)
        return error_failed("%s needs ABI %u.%u, and this perfhost has ABI %d.%d.\n"
                            "Upgrade perfhost, or build the plugin again with this one's SDK.",
                            path, head->abi_major,
                            head->abi_major == PH_ABI_MAJOR ? head->required_minor : head->abi_minor, PH_ABI_MAJOR,
                            PH_ABI_MINOR);
    if (head->size < offsetof(ph_plugin, state_size) || head->size > entry->st_size || head->size % sizeof(uint32_t))
        return error_failed("%s has a descriptor with an impossible size, %u.\n%s", path, head->size, build_it_again);
    if (!is_valid_name(head->name))
        return error_failed("%s has no valid name.\nGive it a name of 1 to %d letters, digits, '-' and '_'.", path,
                            PH_NAME_SIZE - 1);
    return NULL;
}

static struct error *find_entry(const char *path, const struct shared_object *object, ph_plugin *head)
{
    ElfW(Sym) entry;
    if (find_export(object, PH_ENTRY_NAME, &entry))
        return read_head(path, object, &entry, head);
    if (find_export(object, LEGACY_ENTRY_NAME, &entry)) {
        snprintf(head->name, sizeof head->name, "%s", base_name(path));
        return NULL;
    }
    if (find_export(object, "filter_event", &entry) || find_export(object, "filter_event_early", &entry))
        return error_failed("%s is a perf dlfilter, not a plugin.\nRun it in front of one: --dlfilter %s", path, path);
    return error_failed("%s has no entry point: it exports neither " PH_ENTRY_NAME " nor " LEGACY_ENTRY_NAME ".\n"
                        "Declare the plugin with PH_PLUGIN in C, or with perfhost::export! in Rust.",
                        path);
}

struct error *inspect_plugin(const char *path, ph_plugin *head)
{
    struct shared_object object;
    *head = (ph_plugin){0};
    struct error *error = open_shared_object(path, &object) ?: find_entry(path, &object, head) ?: check_sanitizer(path, &object);
    unmap_file(&object.file);
    return error;
}

/* In a sticky folder, such as /tmp, others cannot replace what is root's. */
static bool others_can_change(const struct stat *status)
{
    const bool writable = status->st_mode & S_IWOTH || (status->st_mode & S_IWGRP && status->st_gid != 0);
    return status->st_uid != 0 || (writable && !(S_ISDIR(status->st_mode) && status->st_mode & S_ISVTX));
}

struct error *inspect_ownership(const char *path)
{
    if (geteuid() != 0)
        return NULL;
    AUTO_FREE char *place = realpath(path, NULL);
    for (struct stat status; place && stat(place, &status) == 0;) {
        if (others_can_change(&status))
            return error_failed("%s would run as root, and another user can change %s.\n"
                                "Make it root's alone (chown root, chmod go-w), or pass -f if you trust it.",
                                path, place);
        char *slash = strrchr(place, '/');
        if (!slash[1])
            break;
        slash[slash == place] = '\0';
    }
    return NULL;
}

#include "probes/sites.h"

#include <inttypes.h>

#include "binary/demangle.h"
#include "binary/plt.h"

#define WITHOUT_PROBES "\nProbe a function that calls it, or profile it with: perfhost report"

enum { MOST_BODIES = 1024 };

/* Whose code a body is. */
enum role {
    ROLE_OWN,
    /* The function goes on there, and others may too. */
    ROLE_SHARED,
    ROLE_TAIL_CALLEE,
};

struct visit {
    const struct code_file *file;
    enum role role;
    struct body body;
    /* How many of its instructions have been looked at. */
    size_t done;
};

/* The probe for a function's start may be a few instructions further on. */
struct entry {
    uint64_t start;
    uint64_t site;
};

struct survey {
    struct sites *sites;
    const struct code_file *file;
    struct target *target;
    ARRAY(struct visit *) visits;
    ARRAY(struct entry) entries;
    /* The choices of indirect functions are written by hand, and jump into each other: mempcpy ends in memcpy. */
    bool shares_code;
};

static struct error *refuse(const char *reason, uint64_t address)
{
    return error_failed("%s, at 0x%" PRIx64 "." WITHOUT_PROBES, reason, address);
}

static struct error *refuse_instruction(uint64_t address)
{
    return refuse("it needs a probe on an instruction that cannot safely bear one", address);
}

static struct site *site_at(struct sites *sites, const struct code_file *file, uint64_t address)
{
    for (struct site *site = sites->list.items; site && site < sites->list.items + sites->list.count; site++)
        if (site->address == address && site->file == file)
            return site;
    struct site *site = ARRAY_PUSH(&sites->list);
    *site = (struct site){file, address};
    return site;
}

/* The first instruction from an address on that can bear a probe for it, or NULL. */
static const struct decoded *bearer_for(const struct visit *visit, uint64_t address)
{
    const struct body_instruction *next = body_instruction_at(&visit->body, address);
    while (next && next->decoded.probing == PROBE_AFTER)
        next = body_instruction_at(&visit->body, next->decoded.address + next->decoded.size);
    return next && next->decoded.probing == PROBE_HERE ? &next->decoded : NULL;
}

/* A callee's step that cannot be probed only leaves a call without its duration. */
static struct error *mark(struct survey *survey, const struct visit *visit, uint64_t address, uint32_t steps)
{
    const struct decoded *bearer = bearer_for(visit, address);
    if (!bearer)
        return visit->role == ROLE_TAIL_CALLEE ? NULL : refuse_instruction(address);
    struct site *site = site_at(survey->sites, visit->file, bearer->address);
    const uint32_t owner = visit->role == ROLE_TAIL_CALLEE                     ? PH_PROBE_SHARED | PH_PROBE_IN_CALLEE
                           : visit->role == ROLE_SHARED || survey->shares_code ? PH_PROBE_SHARED
                                                                               : 0;
    /* Of several roles, the nearest to the function counts. */
    const uint32_t kept = site->steps ? site->steps & owner : owner;
    site->steps = (site->steps & ~(PH_PROBE_SHARED | PH_PROBE_IN_CALLEE)) | steps | kept;
    site->is_exit |= visit->role == ROLE_OWN &&
                     (steps & PH_PROBE_RETURN || (steps & PH_PROBE_JUMP && bearer->control == CONTROL_JUMP));
    return NULL;
}

/* A probe cannot tell whether a conditional jump will be taken, so another one shows when it was not. */
static struct error *mark_jump(struct survey *survey, const struct visit *visit, const struct decoded *jump,
                               uint32_t steps)
{
    TRY(mark(survey, visit, jump->address, steps));
    const uint64_t next = jump->address + jump->size;
    return jump->control == CONTROL_CONDITIONAL && body_has(&visit->body, next)
               ? mark(survey, visit, next, PH_PROBE_NOT_TAKEN)
               : NULL;
}

static struct visit *find_visit(const struct survey *survey, const struct code_file *file, uint64_t address,
                                enum role farthest)
{
    for (size_t at = 0; at < survey->visits.count; at++) {
        struct visit *visit = survey->visits.items[at];
        if (visit->file == file && visit->role <= farthest && body_has(&visit->body, address))
            return visit;
    }
    return NULL;
}

/* Has the code at an address looked at, in this role or a nearer one. */
static struct error *reach(struct survey *survey, const struct code_file *file, uint64_t address, enum role role)
{
    struct visit *visit = find_visit(survey, file, address, role);
    if (!visit) {
        struct body body;
        if (!code_file_find_body(file, address, &body) && !code_file_find_veneer(file, address, &body))
            return refuse("neither symbols nor unwind data say where its code ends", address);
        if (survey->visits.count == MOST_BODIES)
            return refuse("its code lies in more than 1,024 places", address);
        visit = *ARRAY_PUSH(&survey->visits) = NEW(struct visit);
        *visit = (struct visit){file, role, body};
    }
    if (!body_decode(&visit->body, address))
        return error_failed("its code cannot be decoded whole, and a misplaced probe would corrupt it: %s, at "
                            "0x%" PRIx64 "." WITHOUT_PROBES,
                            visit->body.flaw, visit->body.flaw_address);
    for (size_t at = visit->done; at < visit->body.instructions.count; at++) {
        const struct decoded *decoded = &visit->body.instructions.items[at].decoded;
        if (decoded->control == CONTROL_RETURN && decoded->probing != PROBE_HERE)
            return refuse_instruction(decoded->address);
    }
    return NULL;
}

static bool succeeds(struct error *error)
{
    const bool has_none = !error;
    error_free(error);
    return has_none;
}

/* It empties the family. False unless it has members, and all their returns can be probed. */
static bool follow_family(struct survey *survey, const struct code_file *file, family *callees)
{
    bool is_followed = callees->count;
    for (size_t at = 0; at < callees->count; at++) {
        const uint64_t address = callees->items[at].address;
        const bool is_reached = succeeds(reach(survey, file, address, ROLE_TAIL_CALLEE));
        const struct visit *callee = is_reached ? find_visit(survey, file, address, ROLE_TAIL_CALLEE) : NULL;
        if (callee && callee->role == ROLE_TAIL_CALLEE && callee->body.start == address)
            error_free(mark(survey, callee, address, PH_PROBE_ARRIVAL));
        is_followed &= is_reached;
    }
    free(callees->items);
    return is_followed;
}

/* Every file that exports the name is followed: a return counts only with the stack pointer of an open call. */
static void follow_import(struct survey *survey, const struct code_file *importer, const char *name)
{
    code_file_list libraries = {0};
    target_libraries(survey->target, importer, &libraries);
    for (size_t at = 0; at < libraries.count; at++) {
        family callees = {0};
        error_free(family_of_export(libraries.items[at], name, &callees));
        follow_family(survey, libraries.items[at], &callees);
    }
    free(libraries.items);
}

static void name_callee(struct survey *survey, const struct visit *visit, const char *name)
{
    if (visit->role != ROLE_TAIL_CALLEE && !words_have(&survey->sites->tail_callees, name))
        words_add(&survey->sites->tail_callees, "%s", name);
}

/* Returns the bits FOLLOWED and UNFOLLOWED. What the loader will bind is never sure. */
static uint32_t follow(struct survey *survey, const struct visit *visit, const struct decoded *jump, uint64_t target)
{
    const bool is_slot = !target && jump->accesses_reference && !jump->address_registers;
    const struct got_slot slot = is_slot ? got_slot_at(visit->file->elf, jump->reference) : (struct got_slot){0};
    AUTO_FREE char *import = slot.symbol ? must_copy(slot.symbol) : code_file_import_at(visit->file, target);
    target = target ?: slot.address;
    if (!survey->target || !(import || target) || survey->sites->list.count > MOST_SITES / 2)
        return PH_PROBE_UNFOLLOWED;
    AUTO_FREE char *name = import ? demangle(import) ?: must_copy(import) : code_file_name_at(visit->file, target);
    name_callee(survey, visit, name);
    if (import) {
        follow_import(survey, visit->file, import);
        return PH_PROBE_FOLLOWED | PH_PROBE_UNFOLLOWED;
    }
    family callees = {0};
    if (slot.is_resolver)
        error_free(family_of_resolver(visit->file, target, &callees));
    else
        *ARRAY_PUSH(&callees) = (struct member){target};
    return follow_family(survey, visit->file, &callees) ? PH_PROBE_FOLLOWED : PH_PROBE_UNFOLLOWED;
}

static bool is_entry(const struct survey *survey, const struct visit *visit, uint64_t address)
{
    for (size_t at = 0; visit->file == survey->file && at < survey->entries.count; at++)
        if (address >= survey->entries.items[at].start && address <= survey->entries.items[at].site)
            return true;
    return false;
}

static bool is_end_of_body(const struct survey *survey, const struct code_file *file, uint64_t address)
{
    const struct visit *before = find_visit(survey, file, address - 1, ROLE_TAIL_CALLEE);
    return before && !body_has(&before->body, address);
}

/* `target` is 0 for an indirect jump. */
static struct error *add_jump(struct survey *survey, const struct visit *visit, const struct decoded *jump,
                              uint64_t target)
{
    if (is_entry(survey, visit, target))
        return mark_jump(survey, visit, jump, PH_PROBE_REPEAT);
    const struct decoded *first = bearer_for(visit, visit->body.start);
    if (visit->role == ROLE_TAIL_CALLEE && first && target >= visit->body.start && target <= first->address)
        return mark_jump(survey, visit, jump, PH_PROBE_FOLLOWED);
    const struct visit *known = target ? find_visit(survey, visit->file, target, ROLE_OWN) : NULL;
    if (body_has(&visit->body, target) || known)
        return known ? reach(survey, visit->file, target, ROLE_OWN) : NULL;
    const enum frame_state frame = code_file_frame_at(visit->file, jump->address);
    /* A block that cannot be reached is empty, and may be the last. */
    if (frame == FRAME_IN_USE && is_end_of_body(survey, visit->file, target))
        return NULL;
    AUTO_FREE char *import = code_file_import_at(visit->file, target);
    if (target && !import && frame != FRAME_EMPTY) {
        struct error *error = reach(survey, visit->file, target, MAX(visit->role, ROLE_SHARED));
        return visit->role == ROLE_TAIL_CALLEE && !succeeds(error) ? NULL : error;
    }
    if (frame == FRAME_IN_USE)
        return NULL;
    const uint32_t leaves = visit->role == ROLE_TAIL_CALLEE ? 0 : PH_PROBE_JUMP;
    return mark_jump(survey, visit, jump, leaves | follow(survey, visit, jump, target));
}

/* An indirect jump that stays in the function. Only a switch has the prefix notrack, and Go has no tail calls. */
static bool is_switch(const struct visit *visit, const struct body_instruction *jump)
{
    enum { X86_NOTRACK = 0x3e };
    return (jump->is_switch && body_has_cases(&visit->body)) ||
           (visit->file->is_go && jump->decoded.address_registers) ||
           (visit->file->architecture->machine == EM_X86_64 &&
            visit->body.code.data[jump->decoded.address - visit->body.start] == X86_NOTRACK);
}

static struct error *add_instruction(struct survey *survey, const struct visit *visit,
                                     struct body_instruction instruction)
{
    const struct decoded *decoded = &instruction.decoded;
    survey->sites->runs_on_goroutine &= !decoded->loses_goroutine;
    if (decoded->control == CONTROL_RETURN)
        return mark(survey, visit, decoded->address, PH_PROBE_RETURN);
    if (decoded->control == CONTROL_CONDITIONAL ||
        (decoded->control == CONTROL_JUMP && (decoded->target || !is_switch(visit, &instruction))))
        TRY(add_jump(survey, visit, decoded, decoded->target));
    if (!instruction.runs_on)
        return NULL;
    struct error *error =
        reach(survey, visit->file, code_file_skip_padding(visit->file, decoded->address + decoded->size),
              MAX(visit->role, ROLE_SHARED));
    return visit->role == ROLE_TAIL_CALLEE && !succeeds(error) ? NULL : error;
}

/* The function's own code comes first, so that no limit on its callees touches it. */
static struct visit *next_visit(const struct survey *survey)
{
    struct visit *next = NULL;
    for (size_t at = 0; at < survey->visits.count; at++) {
        struct visit *visit = survey->visits.items[at];
        if (!visit->body.flaw && visit->done < visit->body.instructions.count && (!next || visit->role < next->role))
            next = visit;
    }
    return next;
}

static bool is_called_by_own_code(const struct survey *survey, uint64_t address)
{
    for (size_t at = 0; at < survey->visits.count; at++) {
        const struct body *body = &survey->visits.items[at]->body;
        for (size_t index = 0; index < body->instructions.count; index++)
            if (body->instructions.items[index].decoded.control == CONTROL_CALL &&
                body->instructions.items[index].decoded.target == address)
                return true;
    }
    return false;
}

static struct error *add_entry(struct survey *survey, uint64_t address)
{
    if (!code_file_may_start_at(survey->file, address))
        return refuse("its symbol points into an instruction", address);
    TRY(reach(survey, survey->file, address, ROLE_OWN));
    const struct visit *visit = find_visit(survey, survey->file, address, ROLE_OWN);
    TRY(mark(survey, visit, address, PH_PROBE_ENTRY));
    *ARRAY_PUSH(&survey->entries) = (struct entry){address, bearer_for(visit, address)->address};
    return NULL;
}

static struct error *survey_family(struct survey *survey, const family *members)
{
    const struct member *const end = members->items + members->count;
    for (const struct member *member = members->items; member < end; member++)
        survey->shares_code |= member->kind == MEMBER_CHOICE;
    for (const struct member *member = members->items; member < end; member++) {
        if (member->kind == MEMBER_WHOLE || member->kind == MEMBER_CHOICE)
            TRY(add_entry(survey, member->address));
        else if (member->kind == MEMBER_COLD)
            TRY(reach(survey, survey->file, member->address, ROLE_OWN));
    }
    /* A call of its own part is no second call of the function. */
    for (const struct member *member = members->items; member < end; member++)
        if (member->kind == MEMBER_PART && !is_called_by_own_code(survey, member->address))
            TRY(add_entry(survey, member->address));
    for (struct visit *visit; (visit = next_visit(survey));)
        TRY(add_instruction(survey, visit, visit->body.instructions.items[visit->done++]));
    return survey->sites->list.count <= MOST_SITES
               ? NULL
               : error_failed("it needs more than %d probes.\nName one of its functions by the mangled name.",
                              MOST_SITES);
}

/* What was taken for code before a flaw showed may be data. */
static void drop_flawed(struct survey *survey)
{
    struct sites *sites = survey->sites;
    size_t kept = 0;
    for (size_t at = 0; at < sites->list.count; at++) {
        const struct site site = sites->list.items[at];
        const struct visit *visit = find_visit(survey, site.file, site.address, ROLE_TAIL_CALLEE);
        if (!visit || !visit->body.flaw)
            sites->list.items[kept++] = site;
    }
    sites->list.count = kept;
}

struct error *sites_add(struct sites *sites, const struct code_file *file, const family *members, struct target *target)
{
    struct survey survey = {sites, file, target};
    struct error *error = survey_family(&survey, members);
    drop_flawed(&survey);
    for (size_t at = 0; at < survey.visits.count; at++) {
        body_free(&survey.visits.items[at]->body);
        free(survey.visits.items[at]);
    }
    free(survey.visits.items);
    free(survey.entries.items);
    return error;
}

void sites_free(struct sites *sites)
{
    free(sites->list.items);
    words_free(&sites->tail_callees);
}

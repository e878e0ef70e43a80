#include "probes/body.h"

enum { X86_LOCK_PREFIX = 0xf0, LONGEST_WAY_TO_JUMP = 32 };

typedef ARRAY(uint64_t) address_list;

static bool give_up(struct body *body, const char *flaw, uint64_t address)
{
    body->flaw = flaw;
    body->flaw_address = address;
    return false;
}

static struct body_instruction *owner_of(const struct body *body, uint64_t address)
{
    const uint32_t owner = body->owners && body_has(body, address) ? body->owners[address - body->start] : 0;
    return owner ? &body->instructions.items[owner - 1] : NULL;
}

const struct body_instruction *body_instruction_at(const struct body *body, uint64_t address)
{
    const struct body_instruction *owner = owner_of(body, address);
    return owner && owner->decoded.address == address ? owner : NULL;
}

static bool decode_at(const struct body *body, uint64_t address, struct decoded *decoded)
{
    const size_t offset = address - body->start;
    return body_has(body, address) &&
           body->decoder->decode(body->decoder, (struct bytes){body->code.data + offset, body->code.size - offset},
                                 address, decoded);
}

/* glibc jumps over a lock prefix when the program has one thread. Both ways end at the same instruction. */
static bool is_lock_prefix(const struct body *body, uint64_t address)
{
    return body_has(body, address) && body->code.data[address - body->start] == X86_LOCK_PREFIX;
}

static bool add_instruction(struct body *body, struct body_instruction instruction)
{
    const uint64_t address = instruction.decoded.address;
    uint32_t *owners = body->owners + (address - body->start);
    const bool is_locked_twin = is_lock_prefix(body, address) && body_instruction_at(body, address + 1);
    for (size_t at = 0; at < instruction.decoded.size; at++) {
        if (owners[at] && !is_locked_twin)
            return give_up(body, "two instructions overlap", address);
        owners[at] = (uint32_t)body->instructions.count + 1;
    }
    *ARRAY_PUSH(&body->instructions) = instruction;
    return true;
}

static bool goes_on(const struct decoded *decoded)
{
    return decoded->control == CONTROL_ONWARD || decoded->control == CONTROL_CALL ||
           decoded->control == CONTROL_CONDITIONAL;
}

/* Decodes one straight line of code, and adds the targets of its jumps to `pending`. */
static bool decode_line(struct body *body, uint64_t address, bool is_presumed, address_list *pending)
{
    /* A call at the end of a body is one that does not return. */
    bool may_run_on = false;
    uint32_t fixed = 0;
    uint32_t sums = 0;
    struct decoded decoded;
    for (; body_has(body, address) && !owner_of(body, address); address += decoded.size) {
        if (!decode_at(body, address, &decoded))
            return give_up(body, "the bytes are no known instruction", address);
        if (is_presumed && decoded.is_unusual)
            return give_up(body, "there seems to be data among the instructions", address);
        if (decoded.control == CONTROL_CALL && decoded.target != body->start && body_has(body, decoded.target))
            return give_up(body, "it calls into itself, and so has returns that end no call", address);
        if (decoded.control != CONTROL_CALL && body_has(body, decoded.target))
            *ARRAY_PUSH(pending) = decoded.target;
        may_run_on = decoded.is_padding ? may_run_on : goes_on(&decoded) && decoded.control != CONTROL_CALL;
        const bool runs_on = may_run_on && !is_presumed && !body_has(body, address + decoded.size);
        const bool is_switch = decoded.control == CONTROL_JUMP && decoded.read_registers & sums;
        const uint32_t written = decoded.written_registers;
        sums = decoded.is_addition && decoded.read_registers & fixed ? sums | written : sums & ~written;
        fixed = decoded.reference && !decoded.accesses_reference ? fixed | written : fixed & ~written;
        if (!add_instruction(body, (struct body_instruction){decoded, is_presumed, runs_on, is_switch}))
            return false;
        if (!goes_on(&decoded))
            return true;
    }
    return !body_has(body, address) || body_instruction_at(body, address) ||
           (is_lock_prefix(body, address - 1) && body_instruction_at(body, address - 1)) ||
           give_up(body, "a jump leads into an instruction", address);
}

static bool decode_from(struct body *body, uint64_t address, bool is_presumed)
{
    address_list pending = {0};
    *ARRAY_PUSH(&pending) = address;
    while (pending.count && decode_line(body, pending.items[--pending.count], is_presumed, &pending))
        continue;
    free(pending.items);
    return !body->flaw;
}

static bool has_indirect_jump(const struct body *body)
{
    for (size_t at = 0; at < body->instructions.count; at++) {
        const struct decoded *decoded = &body->instructions.items[at].decoded;
        /* One through a single word of memory goes to another function. */
        if (decoded->control == CONTROL_JUMP && !decoded->target &&
            (decoded->address_registers || !decoded->accesses_reference))
            return true;
    }
    return false;
}

/* Where the constants start that some compilers put after a function's last instruction; or else the body's end. */
static uint64_t end_of_code(const struct body *body)
{
    uint64_t last = body->start;
    uint64_t end = body->start + body->code.size;
    for (size_t at = 0; at < body->instructions.count; at++) {
        const struct decoded *decoded = &body->instructions.items[at].decoded;
        last = MAX(last, decoded->address);
        if (decoded->accesses_reference && !decoded->address_registers && body_has(body, decoded->reference))
            end = MIN(end, decoded->reference);
    }
    return end > last ? end : body->start + body->code.size;
}

static bool decode_the_rest(struct body *body)
{
    const uint64_t end = end_of_code(body);
    for (uint64_t address = body->start; address < end; address++)
        if (!owner_of(body, address) && !decode_from(body, address, true))
            return false;
    return true;
}

enum use { USE_UNKNOWN, USE_AS_DATA, USE_AS_CODE };

/* What becomes of the address that an instruction refers to, in the straight line of code that follows. */
static enum use use_of_reference(const struct body *body, const struct decoded *first)
{
    if (first->accesses_reference)
        return USE_AS_DATA;
    uint32_t derived = first->written_registers;
    const struct body_instruction *next = body_instruction_at(body, first->address + first->size);
    for (unsigned steps = 0; next && steps < LONGEST_WAY_TO_JUMP; steps++) {
        const struct decoded *decoded = &next->decoded;
        if (decoded->address_registers & derived)
            return USE_AS_DATA;
        if (!goes_on(decoded))
            return decoded->control == CONTROL_JUMP && decoded->read_registers & derived ? USE_AS_CODE : USE_UNKNOWN;
        derived |= decoded->read_registers & derived ? decoded->written_registers : 0;
        next = body_instruction_at(body, decoded->address + decoded->size);
    }
    return USE_UNKNOWN;
}

static bool check_references(struct body *body)
{
    for (size_t at = 0; at < body->instructions.count; at++) {
        const struct decoded *decoded = &body->instructions.items[at].decoded;
        if (!body_has(body, decoded->reference))
            continue;
        const struct body_instruction *referred = owner_of(body, decoded->reference);
        const enum use use = use_of_reference(body, decoded);
        if (referred && use == USE_AS_DATA && (referred->is_presumed || decoded->accesses_reference))
            return give_up(body, "there seems to be data among the instructions", decoded->reference);
        if ((!referred || referred->is_presumed) && use == USE_UNKNOWN)
            return give_up(body, "it takes the address of bytes that may be code or data", decoded->reference);
    }
    return true;
}

bool body_decode(struct body *body, uint64_t address)
{
    if (body->flaw || body_instruction_at(body, address))
        return !body->flaw;
    if (body->code.size > LARGEST_BODY)
        return give_up(body, "it is longer than 16 MB", body->start);
    body->owners = body->owners ?: must_allocate(body->code.size, sizeof *body->owners);
    return decode_from(body, body->start, false) && decode_from(body, address, false) &&
           (!(body->has_hidden_entries || has_indirect_jump(body)) || decode_the_rest(body)) && check_references(body);
}

bool body_has_cases(const struct body *body)
{
    for (size_t at = 0; at < body->instructions.count; at++) {
        const struct body_instruction *instruction = &body->instructions.items[at];
        if (instruction->is_presumed && !instruction->decoded.is_padding &&
            instruction->decoded.control != CONTROL_TRAP)
            return true;
    }
    return false;
}

void body_free(struct body *body)
{
    free(body->instructions.items);
    free(body->owners);
}

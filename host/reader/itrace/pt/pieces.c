/* Storing the pieces of a trace. A pipe's piece cannot be decoded before the records that go with it have come, which
 * for a trace without times is when its thread ends. So what does not fit in memory waits in a temporary file. */
#include "itrace/pt/pieces.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/os/files.h"
#include "util/temporary.h"

enum { MOST_BYTES_IN_MEMORY = 64 << 20 };

void piece_store_free(struct piece_store *store)
{
    if (store->has_file)
        close(store->descriptor);
}

static struct piece *piece_new(struct piece_store *store, size_t copy_size, uint64_t offset, uint64_t reference)
{
    struct piece *piece = must_resize(NULL, 1, sizeof *piece + copy_size);
    *piece = (struct piece){
        .bytes = {piece->copy, copy_size}, .offset = offset, .reference = reference, .copy_size = copy_size};
    store->bytes_in_memory += copy_size;
    return piece;
}

struct piece *piece_in_place(struct piece_store *store, const ph_aux_record *record)
{
    struct piece *piece = piece_new(store, 0, record->offset, record->reference);
    piece->bytes = (struct bytes){record->data, record->data_size};
    return piece;
}

static bool open_file(struct piece_store *store)
{
    store->descriptor = temporary_create_nameless();
    store->has_file = store->descriptor >= 0;
    return store->has_file;
}

struct error *piece_copy(struct piece_store *store, const ph_aux_record *record, struct piece **piece)
{
    if (store->bytes_in_memory + record->data_size <= MOST_BYTES_IN_MEMORY) {
        *piece = piece_new(store, record->data_size, record->offset, record->reference);
        memcpy((*piece)->copy, record->data, record->data_size);
        return NULL;
    }
    if (!(store->has_file || open_file(store)) || !write_all(store->descriptor, record->data, record->data_size))
        return error_failed("cannot keep the waiting part of the trace in %s: %s.\n"
                            "Set TMPDIR to a folder with more room, or record to a file.",
                            temporary_folder(), strerror(errno));
    *piece = piece_new(store, 0, record->offset, record->reference);
    (*piece)->bytes = (struct bytes){NULL, record->data_size};
    (*piece)->on_disk = true;
    (*piece)->disk_offset = store->file_size;
    store->file_size += record->data_size;
    return NULL;
}

struct piece *piece_join(struct piece_store *store, struct bytes start, struct piece *piece, size_t from)
{
    const size_t size = piece->bytes.size - from;
    struct piece *joined = piece_new(store, start.size + size, piece->offset + from - start.size, piece->reference);
    memcpy(joined->copy, start.data, start.size);
    memcpy(joined->copy + start.size, piece->bytes.data + from, size);
    piece_free(store, piece);
    return joined;
}

static size_t offset_in_page(const struct piece *piece)
{
    return piece->disk_offset % (size_t)sysconf(_SC_PAGESIZE);
}

void piece_load(struct piece_store *store, struct piece *piece)
{
    if (!piece->on_disk)
        return;
    const size_t lead = offset_in_page(piece);
    const uint8_t *pages = mmap(NULL, lead + piece->bytes.size, PROT_READ, MAP_SHARED, store->descriptor,
                                (off_t)(piece->disk_offset - lead));
    if (pages == MAP_FAILED)
        out_of_memory();
    piece->bytes.data = pages + lead;
}

void piece_free(struct piece_store *store, struct piece *piece)
{
    if (!piece)
        return;
    if (piece->on_disk && piece->bytes.data) {
        const size_t lead = offset_in_page(piece);
        munmap((void *)(piece->bytes.data - lead), lead + piece->bytes.size);
        /* Where the file system cannot give the space back now, it does at the end. */
        fallocate(store->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)piece->disk_offset,
                  (off_t)piece->bytes.size);
    }
    store->bytes_in_memory -= piece->copy_size;
    free(piece);
}

/* The heap is a row of blocks, measured in cells. A block's first cell gives its own size and that of the
   block below, so a freed block merges with both neighbours at once. Free blocks wait in bins by size.

   Small blocks come and go too often for that. They go on a quick list for their exact size, still
   marked as used, and are merged only when the heap would otherwise have to grow. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "primitives.h"

typedef struct cell {
    int size;  /* negative while the block is in a bin; 1 for the fence at each end of a stretch of heap */
    int below; /* negative while the block is on a quick list */
} cell;

typedef struct block {
    cell head;
    struct block *next, *previous; /* only while it is free */
} block;

enum {
    SMALLEST = sizeof(block) / sizeof(cell),
    QUICK_LISTS = 16,
    BINS = __INT_WIDTH__,
    TRIES_PER_BIN = 8,
    GROWTH = sizeof(int) >= 4 ? 8192 : 64,
};

static block *quick[QUICK_LISTS], *bins[BINS];
static block *top_fence;

static inline block *step(block *b, int cells) { return (block *)((cell *)b + cells); }

static block **bin_for(int size)
{
    block **bin = bins;

    for (unsigned limit = 2 * SMALLEST; limit <= (unsigned)size; limit += limit)
        bin++;
    return bin;
}

static void take_from_bin(block *b)
{
    b->head.size = -b->head.size;
    if (b->next)
        b->next->previous = b->previous;
    *(b->previous ? &b->previous->next : bin_for(b->head.size)) = b->next;
}

static void release(block *b)
{
    int size = b->head.size;
    block *above = step(b, size), *below = step(b, -b->head.below), **bin;

    b->head.size = -size; /* even if it is merged away, so that freeing it again is noticed */
    if (above->head.size < 0) {
        size -= above->head.size;
        take_from_bin(above);
        above->head.size = 0;
        above = step(b, size);
    }
    if (below->head.size < 0) {
        take_from_bin(b = below);
        size += b->head.size;
    }
    above->head.below = above->head.below < 0 ? -size : size;
    b->head.size = -size;
    bin = bin_for(size);
    b->previous = NULL;
    if ((b->next = *bin))
        b->next->previous = b;
    *bin = b;
}

static inline void resize(block *b, int size)
{
    block *above = step(b, b->head.size = size);

    above->head.below = above->head.below < 0 ? -size : size;
}

/* Keep `size` cells of a used block, and free the rest. */
static void *trim(block *b, int size)
{
    if (b->head.size - size >= SMALLEST) {
        block *rest = step(b, size);
        rest->head = (cell){b->head.size - size, size};
        b->head.size = size;
        release(rest);
    }
    return step(b, 1);
}

static block *search(int size)
{
    for (block **bin = bin_for(size); bin < bins + BINS; bin++) {
        int tries = TRIES_PER_BIN;
        for (block *b = *bin; b && tries > 0; b = b->next, tries--)
            if (-b->head.size >= size) {
                take_from_bin(b);
                return b;
            }
    }
    return NULL;
}

static void empty_quick_lists(void)
{
    for (int size = SMALLEST; size < QUICK_LISTS; size++)
        for (block *b; (b = quick[size]);) {
            quick[size] = b->next;
            b->head.below = -b->head.below;
            release(b);
        }
}

static void grow(int size)
{
    block *b = __grow_heap((size + 2U) * sizeof(cell));

    if (!b)
        return;
    if (top_fence && b == step(top_fence, 1)) {
        b = top_fence;
        size += 2;
    } else {
        b->head.size = 1;
        b = step(b, 1);
        b->head.below = 1;
    }
    b->head.size = size;
    top_fence = step(b, size);
    top_fence->head = (cell){1, size};
    release(b);
}

static inline int cells_for(size_t size)
{
    if (size > SIZE_MAX - 8 * sizeof(cell))
        return 0;
    return size <= sizeof(cell) ? SMALLEST : (size + 2 * sizeof(cell) - 1) / sizeof(cell);
}

static void *allocate(int size)
{
    block *b = size ? search(size) : NULL;

    if (!b && size) {
        empty_quick_lists();
        if (!(b = search(size))) {
            grow(size < GROWTH ? GROWTH : size);
            b = search(size);
        }
    }
    if (b)
        return trim(b, size);
    errno = ENOMEM;
    return NULL;
}

void *malloc(size_t size)
{
    int cells = cells_for(size);
    block *b = cells < QUICK_LISTS ? quick[cells] : NULL;

    if (!b)
        return allocate(cells);
    quick[cells] = b->next;
    b->head.below = -b->head.below;
    return step(b, 1);
}

static _Noreturn void refuse(void)
{
    static const char message[] = "free: this block is already free, or did not come from malloc\n";

    __write(2, message, sizeof message - 1);
    abort();
}

static inline block *block_of(void *memory)
{
    block *b = step(memory, -1);

    if (b->head.size < SMALLEST || b->head.below <= 0 || b >= top_fence)
        refuse();
    return b;
}

void free(void *memory)
{
    block *b;

    if (!memory)
        return;
    b = block_of(memory);
    if (b->head.size >= QUICK_LISTS) {
        release(b);
        return;
    }
    b->head.below = -b->head.below;
    b->next = quick[b->head.size];
    quick[b->head.size] = b;
}

/* Resize a block without moving it, if its neighbour allows, and give the room that it then has. */
size_t __resize_in_place(void *memory, size_t size)
{
    block *b = block_of(memory), *above = step(b, b->head.size);
    int cells = cells_for(size);

    if (cells > b->head.size && above->head.size < 0 && b->head.size - above->head.size >= cells) {
        take_from_bin(above);
        resize(b, b->head.size + above->head.size);
    }
    if (cells && cells <= b->head.size)
        trim(b, cells);
    return (b->head.size - 1) * sizeof(cell);
}

void *realloc(void *memory, size_t size)
{
    size_t room;
    void *moved;

    if (!memory)
        return malloc(size);
    if (size == 0) {
        free(memory);
        return NULL;
    }
    if ((room = __resize_in_place(memory, size)) >= size)
        return memory;
    if ((moved = malloc(size))) {
        memcpy(moved, memory, room);
        free(memory);
    }
    return moved;
}

/* Take too much, and give back what lies before an aligned cell. */
void *aligned_alloc(size_t alignment, size_t size)
{
    size_t slack = (alignment + SMALLEST) * sizeof(cell);
    int is_possible = alignment > 0 && alignment < SIZE_MAX / 16 && size < SIZE_MAX - slack;
    void *memory = malloc(is_possible ? size + slack : SIZE_MAX);
    block *lead, *b;
    int skipped = SMALLEST;

    if (!memory)
        return NULL;
    lead = step(memory, -1);
    while (skipped < alignment + SMALLEST - 1 && (size_t)step(memory, skipped) % alignment != 0)
        skipped++;
    b = step(lead, skipped);
    b->head.below = skipped;
    resize(b, lead->head.size - skipped);
    lead->head.size = skipped;
    free(memory);
    __resize_in_place(step(b, 1), size);
    return step(b, 1);
}

void *calloc(size_t count, size_t size)
{
    void *memory = malloc(size && count > SIZE_MAX / size ? SIZE_MAX : count * size);

    return memory ? memset(memory, 0, count * size) : NULL;
}

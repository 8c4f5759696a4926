#include "check/race/transfer_set.h"

#include "base/hash.h"
#include "sim/queue/sequence.h"

#include <string.h>

static TAILQ_HEAD(, Transfer) remembered = TAILQ_HEAD_INITIALIZER(remembered);

static uintptr_t last_byte(const Transfer *transfer) {
    return transfer->start + (transfer->rows - 1) * transfer->pitch + transfer->width - 1;
}

uintptr_t transfer_overlap(const Transfer *transfer, Span span) {
    size_t row = span.first < transfer->start + transfer->width
                     ? 0
                     : (span.first - transfer->start - transfer->width) / transfer->pitch + 1;
    uintptr_t first = transfer->start + row * transfer->pitch;
    if (row >= transfer->rows || first > span.last)
        return 0;
    return first > span.first ? first : span.first;
}

const CusimSite *transfer_site(const Transfer *transfer) {
    return backtrace_site(transfer->trace ?: &transfer->task->queued);
}

// ---- The trees, which are treaps ----

// Two are equal if they have the same bytes and timeline. Then the later stands for both.
static int compare(const Transfer *a, const Transfer *b) {
    const uintptr_t keys[][2] = {{a->start, b->start},
                                 {a->width, b->width},
                                 {a->pitch, b->pitch},
                                 {a->rows, b->rows},
                                 {a->task->moment.timeline, b->task->moment.timeline}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static bool outranks(const Transfer *a, const Transfer *b) {
    return hash_word((uintptr_t)a, 0) > hash_word((uintptr_t)b, 0);
}

static Transfer *measured(Transfer *node) {
    node->reach = last_byte(node);
    for (int side = 0; side < 2; side++)
        if (node->children[side] && node->children[side]->reach > node->reach)
            node->reach = node->children[side]->reach;
    return node;
}

static Transfer *with(Transfer *root, Transfer *added) {
    if (!root) {
        added->children[0] = added->children[1] = NULL;
        return measured(added);
    }
    bool side = compare(added, root) > 0;
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): what was freed has left the tree
    Transfer *child = root->children[side] = with(root->children[side], added);
    if (!outranks(child, root))
        return measured(root);
    root->children[side] = child->children[!side];
    child->children[!side] = measured(root);
    return measured(child);
}

static Transfer *joined(Transfer *left, Transfer *right) {
    if (!left || !right)
        return left ?: right;
    if (outranks(left, right)) {
        left->children[1] = joined(left->children[1], right);
        return measured(left);
    }
    right->children[0] = joined(left, right->children[0]);
    return measured(right);
}

static Transfer *without(Transfer *root, const Transfer *removed) {
    if (!root || root == removed)
        return root ? joined(root->children[0], root->children[1]) : NULL;
    bool side = compare(removed, root) > 0;
    root->children[side] = without(root->children[side], removed);
    return measured(root);
}

typedef struct Search {
    Span span, clear;
    TransferVisit *visit;
    void *context;
} Search;

static void pass_over(Search *search, uintptr_t last) {
    if (last >= search->clear.first)
        search->clear.first = last + 1;
}

static void search_tree(Transfer *node, Search *search) {
    for (; node; node = node->children[1]) {
        if (node->reach < search->span.first) {
            pass_over(search, node->reach);
            return;
        }
        search_tree(node->children[0], search);
        if (node->start > search->span.last) {
            if (node->start <= search->clear.last)
                search->clear.last = node->start - 1;
            return;
        }
        if (last_byte(node) < search->span.first)
            pass_over(search, last_byte(node));
        else
            search->visit(node, search->context);
    }
}

Span transfer_set_search(const Object *object, Span span, bool writes, TransferVisit *visit,
                         void *context) {
    Search search = {span, {0, UINTPTR_MAX}, visit, context};
    search_tree(object->transfers[true], &search);
    if (writes)
        search_tree(object->transfers[false], &search);
    return search.clear;
}

// ---- Remembering and forgetting ----

static void forget(Transfer *transfer) {
    Object *object = transfer->object;
    object->transfers[transfer->writes] = without(object->transfers[transfer->writes], transfer);
    if (object->last_transfers[transfer->writes] == transfer)
        object->last_transfers[transfer->writes] = NULL;
    TAILQ_REMOVE(&remembered, transfer, by_age);
    object->transfer_count--;
    timeline_drop(transfer->task);
    free(transfer->trace);
    free(transfer);
}

void transfer_set_forget_settled(void) {
    for (Transfer *oldest = TAILQ_FIRST(&remembered), *next;
         oldest && checked_task_is_settled(oldest->task); oldest = next) {
        next = TAILQ_NEXT(oldest, by_age);
        forget(oldest);
    }
}

typedef struct Covering {
    const Transfer *row;
    SEQUENCE(Transfer *) covered;
} Covering;

static void note_if_covered(Transfer *earlier, void *context) {
    Covering *covering = context;
    const Transfer *row = covering->row;
    if (earlier->start >= row->start && last_byte(earlier) <= last_byte(row) &&
        checked_task_precedes(earlier->task, row->task))
        SEQUENCE_APPEND(covering->covered, earlier);
}

// Whatever races with what came before a write, in its bytes, races with the write too.
static void forget_covered(const Transfer *row) {
    Covering covering = {.row = row};
    transfer_set_search(row->object, (Span){row->start, last_byte(row)}, true, note_if_covered,
                        &covering);
    FOR_EACH_ITEM(earlier, covering.covered)
        forget(*earlier);
    free((void *)covering.covered.items);
}

static bool continues(const Transfer *transfer, const Transfer *row) {
    return transfer && transfer->task == row->task && !row->trace &&
           transfer->width == row->width && row->start >= transfer->start + transfer->width &&
           (transfer->rows == 1 ||
            row->start == transfer->start + transfer->rows * transfer->pitch);
}

void transfer_set_add(const Transfer *row) {
    Object *object = row->object;
    memset(object->clearings, 0, sizeof object->clearings);
    if (row->writes && row->rows == 1 && !row->task->is_stamp)
        forget_covered(row);
    Transfer **root = &object->transfers[row->writes];
    Transfer *transfer = object->last_transfers[row->writes];
    if (continues(transfer, row)) {
        *root = without(*root, transfer);
        transfer->pitch = (row->start - transfer->start) / transfer->rows++;
    } else {
        transfer = report_unless_allocated(malloc(sizeof *transfer));
        *transfer = *row;
        if (row->trace) {
            transfer->trace = report_unless_allocated(malloc(sizeof(Backtrace)));
            *transfer->trace = *row->trace;
        }
        checked_task_share(transfer->task);
        object->transfer_count++;
        TAILQ_INSERT_TAIL(&remembered, transfer, by_age);
    }
    Transfer *twin = *root;
    for (int order; twin && (order = compare(transfer, twin));)
        twin = twin->children[order > 0];
    if (twin)
        forget(twin);
    *root = with(*root, transfer);
    object->last_transfers[row->writes] = transfer;
}

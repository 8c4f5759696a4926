// Between a vector that holds each lane's piece in turn, and one vector for each member of a piece.
//
// Halving takes n log n shuffles of two registers each, where picking each member would take n * n.
// They are written a register at a time, or LLVM would merge them into just that.
#include "compiler/loops_form/widener.h"

enum { MOST_ELEMENTS = 64 };

typedef struct Layout {
    Widener *widener;
    unsigned pitch;
    unsigned lanes; // that are done at once, with `pitch` registers
    unsigned unit;  // the elements within which a shuffle is cheap: for AVX2, half a register
} Layout;

static Layout layout_of(Widener *widener, Value vector, unsigned pitch) {
    CusimVectors vectors = widener->candidate->vectors;
    unsigned size = (unsigned)ir_size_of(widener->lowering, LLVMGetElementType(LLVMTypeOf(vector)));
    unsigned lanes =
        (16U << vectors) / size < widener->width ? (16U << vectors) / size : widener->width;
    bool has_halves = vectors == CUSIM_VECTORS_AVX2 && lanes * size == 32;
    return (Layout){widener, pitch, lanes, has_halves ? lanes / 2 : lanes};
}

typedef enum Shuffle { SHUFFLE_ALTERNATE, SHUFFLE_INTERLEAVE, SHUFFLE_UNITS } Shuffle;

// One of the two results, by `side`, of shuffling a pair of registers.
static Value shuffle(const Layout *layout, Shuffle how, Value a, Value b, unsigned side) {
    unsigned lanes = layout->lanes, unit = layout->unit;
    Value picks[MOST_ELEMENTS];
    for (unsigned i = 0; i < lanes; i++) {
        unsigned start = i / unit * unit, at = i % unit, pick;
        if (how == SHUFFLE_ALTERNATE)
            pick = 2 * at / unit * lanes + start + 2 * at % unit + side;
        else if (how == SHUFFLE_INTERLEAVE)
            pick = at % 2 * lanes + start + side * unit / 2 + at / 2;
        else
            pick = i / unit * lanes + side * unit + at;
        picks[i] = ir_i32(layout->widener->lowering, pick);
    }
    return BUILD(layout->widener, ShuffleVector, a, b, LLVMConstVector(picks, lanes));
}

// Register i and the next become i / 2 and the one half way on from that; or else the reverse.
static void shuffle_all(const Layout *layout, Shuffle how, bool gathers_pairs, Value *registers) {
    size_t half = layout->pitch / 2;
    Value results[PIECE_BYTES];
    for (size_t i = 0; i < half; i++)
        for (unsigned side = 0; side < 2; side++)
            if (gathers_pairs)
                results[2 * i + side] =
                    shuffle(layout, how, registers[i], registers[half + i], side);
            else
                results[side * half + i] =
                    shuffle(layout, how, registers[2 * i], registers[2 * i + 1], side);
    for (size_t i = 0; i < layout->pitch; i++)
        registers[i] = results[i];
}

static bool can_halve(unsigned pitch) {
    return pitch > 1 && !(pitch & (pitch - 1));
}

void separate_members(Widener *widener, Value pieces, unsigned pitch, Value *members) {
    if (!can_halve(pitch)) {
        for (unsigned i = 0; i < pitch; i++)
            members[i] = slice(widener, pieces, i, (int)pitch, widener->width);
        return;
    }
    Layout layout = layout_of(widener, pieces, pitch);
    unsigned count = widener->width / layout.lanes;
    Value parts[PIECE_BYTES][CUSIM_GANG_LANES / 2], registers[PIECE_BYTES];
    for (unsigned part = 0; part < count; part++) {
        for (unsigned i = 0; i < pitch; i++)
            registers[i] =
                slice(widener, pieces, (part * pitch + i) * layout.lanes, 1, layout.lanes);
        if (layout.unit < layout.lanes)
            shuffle_all(&layout, SHUFFLE_UNITS, true, registers);
        for (unsigned done = 1; done < pitch; done *= 2)
            shuffle_all(&layout, SHUFFLE_ALTERNATE, false, registers);
        for (unsigned i = 0; i < pitch; i++)
            parts[i][part] = registers[i];
    }
    for (unsigned i = 0; i < pitch; i++)
        members[i] = concatenate(widener, parts[i], count);
}

static Value pick_pieces(Widener *widener, unsigned pitch, Value *members) {
    Value picks[MOST_MEMBERS * CUSIM_GANG_LANES], all = concatenate(widener, members, pitch);
    for (unsigned i = 0; i < widener->width * pitch; i++)
        picks[i] = ir_i32(widener->lowering, i % pitch * widener->width + i / pitch);
    return BUILD(widener, ShuffleVector, all, all, LLVMConstVector(picks, widener->width * pitch));
}

Value interleave_members(Widener *widener, unsigned pitch, Value *members) {
    if (!can_halve(pitch))
        return pitch == 1 ? *members : pick_pieces(widener, pitch, members);
    Layout layout = layout_of(widener, *members, pitch);
    Value all[MOST_MEMBERS * CUSIM_GANG_LANES / 2], *registers = all;
    for (unsigned first = 0; first < widener->width; first += layout.lanes, registers += pitch) {
        for (unsigned i = 0; i < pitch; i++)
            registers[i] = slice(widener, members[i], first, 1, layout.lanes);
        for (unsigned done = 1; done < pitch; done *= 2)
            shuffle_all(&layout, SHUFFLE_INTERLEAVE, true, registers);
        if (layout.unit < layout.lanes)
            shuffle_all(&layout, SHUFFLE_UNITS, false, registers);
    }
    return concatenate(widener, all, (unsigned)(registers - all));
}

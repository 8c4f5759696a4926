"""Draws random kernels that are race-free, and whose results do not depend on order.

Three rules see to that. A barrier or warp operation stands only where its whole team arrives. A
thread writes only array elements that it owns, and reads those of others only between two
synchronisations in which nobody writes. Cells that threads share are updated by one commutative
atomic each.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import ClassVar

from expressions import BLOCK, LANE, MEMBERS, SIZES, WARP, Dice, Place
from frames import ALONE, WHOLE_BLOCK, Frame, Scope, Team
from kernels import Function, Kernel, Statement

BLOCK_SHAPES = [
    *[(size, 1, 1) for size in (1, 7, 31, 32, 32, 33, 48, 64, 64, 64, 65, 96, 100, 128, 256)],
    *[(8, 8, 1), (16, 4, 1), (32, 3, 1), (5, 7, 1), (1, 40, 1), (33, 2, 1), (12, 6, 1), (64, 2, 1)],
    *[(4, 4, 4), (3, 5, 3), (8, 2, 5), (1, 1, 37), (2, 17, 2), (16, 16, 1)],
]
GRID_SHAPES = [(1, 1, 1), (2, 1, 1), (2, 1, 1), (3, 1, 1), (5, 1, 1), (2, 2, 1), (1, 2, 2)]
MANY_BLOCKS = [(19, 1, 1), (3, 4, 2)]  # of a warp at most
BINS = 16

ATOMICS = [
    *[(name, "int") for name in ("atomicAdd", "atomicSub", "atomicMin", "atomicMax")],
    *[(name, "unsigned") for name in ("atomicAdd", "atomicMax", "atomicAnd", "atomicOr")],
    *[("atomicXor", "unsigned"), ("atomicAdd", "uint64_t"), ("atomicMin", "uint64_t")],
]
SHUFFLED_TYPES = ["int", "int", "unsigned", "float", "float", "double", "int64_t", "__half"]


class Writer(Frame):
    """Writes one function. Each method that takes only a scope makes one kind of statement."""

    def __init__(self, rng: Dice, kernel: Kernel, function: Function, caller=None) -> None:
        super().__init__(rng, kernel, function, caller)
        self.closing: list[Statement] = []  # for the kernel's end
        self.budget = 0  # of statements, after which none nests
        # Each kernel leaves some kinds out and favours others, so that rare mixtures come up.
        self.weights = {
            kind: weight * rng.choice([0, 1, 1, 3]) for kind, weight in self.KINDS.items()
        } | {Writer.assignment: 10, Writer.observation: 4}
        self.knows_warps = caller.knows_warps if caller else rng.random() < 0.7
        if not self.knows_warps:
            self.weights |= dict.fromkeys(self.OF_WARPS, 0)

    def body(self, scope: Scope, most: int = 4) -> list[Statement]:
        return [self.statement(scope) for _ in range(self.rng.randint(1, most))]

    def statement(self, scope: Scope) -> Statement:
        self.budget -= 1
        may_nest = self.budget > 0 and scope.depth < 4
        kinds = [kind for kind in self.weights if may_nest or kind not in self.NESTING]
        while True:
            (kind,) = self.rng.choices(kinds, [self.weights[kind] for kind in kinds])
            made = kind(self, scope)
            if made:
                return Statement(made) if isinstance(made, str) else made

    # ---- Simple statements ----

    def assignment(self, scope: Scope) -> str:
        place = self.rng.choice(self.writable(scope))
        values = self.values(scope, self.rng.choice([place.level] * 4 + [BLOCK]))
        text, type = self.values(scope).fill(place.text, depth=0), place.type
        if self.rng.random() < 0.5:
            text, type = self.values(scope).scalar_of(text, type)
        operator = "=" if type in MEMBERS else self.rng.choice(["=", "+=", "+=", "-="])
        return f"{text} {operator} {values.value(type, self.rng.randint(0, 2))};"

    def observation(self, scope: Scope) -> str:
        return f"note(hash, {self.values(scope).value(self.rng.scalar(), 1)});"

    def index_step(self, scope: Scope) -> str | None:
        names = [place.text for place in self.places if place.text[0] == "x"]
        if not names:
            return None
        name, values = self.rng.choice(names), self.values(scope)
        step = self.rng.choice(["+= threads", "-= 7", "+= settings.wrap", f"= {values.index()}"])
        return f"{name} {step}; note(hash, {values.load_if_near('reals', 'float')});"

    def bytes_move(self, scope: Scope) -> str:
        place = self.rng.choice([p for p in self.writable(scope) if p.level == LANE])
        size = SIZES[place.type]
        count = self.rng.choice([size, self.rng.randint(1, size), f"N%{size + 1}"])
        form = self.rng.choice([f"memset(&@, N, {count});", f"memcpy(&@, raw + N%999, {count});"])
        return self.values(scope).fill(form.replace("@", place.text), depth=0)

    def indirect_assignment(self, scope: Scope) -> str:
        """Through a pointer that may lead to local, shared or global memory."""
        places = [place for place in self.writable(scope) if place.level == LANE]
        first, values = self.rng.choice(places), self.values(scope)
        second = self.rng.choice([place for place in places if place.type == first.type])
        pointer = values.fill(f"? &{first.text} : &{second.text}", depth=0)
        return f"*({values.condition()} {pointer}) = {values.value(first.type, 1)};"

    def lone_store(self, scope: Scope) -> str:
        """To an address on which the block agrees, by one thread or of one value."""
        cell = f"{self.output('int', self.kernel.blocks)}[block]"
        if self.rng.random() < 0.3:
            return f"{cell} = block + 7;"
        writer = self.rng.randrange(self.kernel.threads)
        return f"if (tid == {writer}) {cell} = {self.values(scope).value('int', 1)};"

    def recursion(self, scope: Scope) -> str:
        call = self.values(scope).fill("descend(N, N%4)", depth=0)
        return self.deliver(scope, call, "unsigned")

    def jump(self, scope: Scope) -> str | None:
        jumps = [text for text, team in scope.jumps if team in (scope.team, ALONE)]
        if not jumps:
            return None
        text = self.rng.choice(jumps)
        values = self.values(scope, dict(scope.jumps)[text].condition_level)
        return f"if {values.condition()} {text};"

    def early_exit(self, scope: Scope) -> str | None:
        if not self.is_kernel:
            return None
        values = self.values(scope, self.rng.choice([BLOCK, WARP, LANE, LANE, LANE]))
        condition = f"{values.condition(0)} && {values.pick('N%3==1', depth=0)}"
        return f"if ({condition}) {{ hashes[gid] = ~hash; return; }}"

    def atomic(self, scope: Scope) -> str:
        rng, values = self.rng, self.values(scope)
        name, type = rng.choice(ATOMICS)
        if self.is_kernel and rng.random() < 0.5:
            fill = f"for (unsigned k = tid; k < {BINS}; k += threads)"
            bins = self.shared_declare(type, BINS, f"{fill} $[k] = k << 20; __syncthreads();")
            copy = f"{self.output(type, BINS * self.kernel.blocks)}[block * {BINS} + k]"
            self.closing.append(Statement("__syncthreads();", f"{fill} {copy} = {bins}[k];"))
        else:
            bins = self.output(type, BINS)
        index = values.pick(f"0 U%{BINS} N%{BINS} N%{BINS} lane%{BINS}", depth=0)
        cast = "(unsigned long long *)" * (type == "uint64_t")
        return f"{name}({cast}&{bins}[{index}], {values.operand(type, 1)});"

    def ticket(self, scope: Scope) -> str:
        """Who draws which ticket depends on order, but the set of them does not."""
        counter, drawn = self.output("unsigned", 1), self.output("unsigned", 64)
        draw = self.rng.choice([f"atomicAdd({counter}, 1)", f"atomicInc({counter}, 40)"])
        return f"atomicAdd(&{drawn}[{draw} % 64], 1);"

    def private_atomic(self, scope: Scope) -> str | None:
        """A loop that keeps asking one cell would be taken for a lock, and be left to fibers."""
        arrays = [array for array in scope.owned if array.type in ("int", "unsigned", "float")]
        if not arrays or scope.repeats:
            return None
        array = self.rng.choice(arrays)
        forms = "atomicAdd(@,A) atomicExch(@,A)" + " atomicCAS(@,*@,A)" * (array.type != "float")
        call = self.values(scope).pick(forms, array.type).replace("@", "&" + array.of("tid"))
        return f"note(hash, {call});"

    # ---- Barriers and warp operations ----

    def barrier(self, scope: Scope) -> str | None:
        if scope.team != WHOLE_BLOCK:
            return self.knows_warps and scope.team.mask and f"__syncwarp({scope.team.mask});"
        form = self.rng.choice(["", "_count", "_count", "_and", "_or"])
        if not form:
            return "__syncthreads();"
        call = f"__syncthreads{form}({self.values(scope).condition()})"
        return self.collect(scope, call, "int", BLOCK)

    def collect(self, scope: Scope, call: str, type: str, level: int) -> str:
        level = level if scope.team.mask == "FULL" else LANE
        return f"{{ {type} got = {call}; {self.deliver(scope, 'got', type, level)} }}"

    def shuffle(self, scope: Scope) -> str | None:
        if not scope.team.mask:
            return None
        rng = self.rng
        type, way = rng.choice(SHUFFLED_TYPES), rng.choice(["", "_up", "_down", "_xor"])
        width, level = rng.choice([32, 32, 32, 16, 8, 4, 2, 1]), rng.choice([BLOCK, WARP, LANE])
        source = self.values(scope, level).pick("0 1 2 16 31 N%32 N%32 N%4" + " N" * (not way))
        value = self.values(scope).value(type, 1)
        call = f"__shfl{way}_sync({scope.team.mask}, {value}, {source}, {width})"
        is_broadcast = not way and width == 32 and level < LANE
        return self.collect(scope, call, type, WARP if is_broadcast else LANE)

    def vote(self, scope: Scope) -> str | None:
        if not scope.team.mask:
            return None
        rng, values = self.rng, self.values(scope)
        name, operand, level = rng.choice(
            [
                *[(name, values.condition(), WARP) for name in ("ballot", "ballot", "any", "all")],
                (rng.choice(["reduce_add", "reduce_min", "reduce_max"]), "A", WARP),
                (rng.choice(["reduce_and", "reduce_or", "reduce_xor"]), "N", WARP),
                ("match_any", rng.choice(["N%3", "N", "F", "(long long)(N%4)<<32"]), LANE),
                ("match_all", rng.choice(["U", "N%2"]) + ", &same", WARP),
            ]
        )
        operand = values.fill(operand, rng.choice(["int", "unsigned"]))
        self.function.declarations["same"] = "int same;"
        call = f"__{name}_sync({scope.team.mask}, {operand})"
        line = self.collect(scope, call, "unsigned", level)
        return line + " note(hash, same);" * (name == "match_all")

    def meeting_apart(self, scope: Scope) -> Statement | None:
        """Lanes meet from two places, and then go on apart."""
        if not scope.team.mask:
            return None
        values, inner = self.values(scope), scope.inside(ALONE)
        forms = ["shfl_xor_sync(@,N,N%32)", "shfl_sync(@,N,3)", "ballot_sync(@,N&1)"]
        form = "__" + self.rng.choice(forms).replace("@", scope.team.mask)
        first, second = (self.collect(inner, values.fill(form), "unsigned", LANE) for _ in range(2))
        return Statement(
            *(f"if {values.condition()} {{", self.body(inner, 1), first, self.body(inner, 2)),
            *("} else {", second, self.body(inner, 2), "}"),
        )

    def wait_for_lane(self, scope: Scope) -> str | None:
        """Some of the lanes that are here spin until the first has passed them."""
        if not scope.team.mask:
            return None
        flags = self.output("unsigned", self.kernel.blocks * self.kernel.threads)
        return (
            f"{{ unsigned first = __ffs(__ballot_sync({scope.team.mask}, 1)) - 1; "
            f"if (lane != first && {self.values(scope).condition()}) "
            f"while (atomicOr(&{flags}[gid - lane + first], 0)) {{}} "
            f"if (lane == first) atomicAnd(&{flags}[gid], 0); }}"
        )

    def gathered_count(self, scope: Scope) -> str | None:
        """The total is the same whichever lanes happen to be together."""
        add = f"atomicAdd({self.output('int', 1)}, __popc(active));"
        return f"{{ unsigned active = __activemask(); if (lane == __ffs(active) - 1) {add} }}"

    def exchange(self, scope: Scope) -> Statement | None:
        """While an array is open to its team, nobody writes it, and no jump skips its closing."""
        if scope.team.mask != "FULL" or not scope.owned:
            return None
        array = self.rng.choice(scope.owned)
        if scope.team == WHOLE_BLOCK and (self.rng.random() < 0.6 or not self.knows_warps):
            numbered = self.knows_warps and self.rng.random() < 0.3
            wait = 'asm volatile("bar.sync 5;" ::: "memory");' if numbered else "__syncthreads();"
            peers = ["(N%threads)", "(threads-1-tid)", "((tid+1)%threads)", "(tid/2)"]
            peers = [*((peer, LANE) for peer in peers), ("(U%threads)", BLOCK)]
        elif not self.knows_warps:
            return None
        else:
            wait = "__syncwarp();"
            peers = [("min(tid^N%32,threads-1)", LANE), ("(tid-lane)", WARP)]
        visible = tuple(Place(array.of(peer), array.type, level, False) for peer, level in peers)
        owned = tuple(other for other in scope.owned if other != array)
        inner = replace(scope.inside(scope.team, visible=visible), owned=owned, jumps=())
        values, peer = self.values(scope), self.rng.choice(visible)
        seen, type = values.scalar_of(values.fill(peer.text, depth=0), array.type)
        write = Statement(f"{array.of('tid')} = {values.value(array.type, 1)};")
        read = Statement(self.deliver(inner, seen, type, LANE if "parts" in seen else peer.level))
        return Statement("{", [write], "}", wait, "{", [read, *self.body(inner, 3)], "}", wait)

    def subgroup(self, scope: Scope) -> Statement | None:
        """Lanes that go on together under a narrower mask."""
        outer, rng, values = scope.team.mask, self.rng, self.values(scope)
        if not outer:
            return None
        mask = self.declare("m", "unsigned $;")
        inner = scope.inside(Team(LANE, mask))
        form = rng.choice(["ballot", "ballot", "constant", "tiles", "match", "loop"])
        if form == "tiles":
            size = rng.choice([2, 4, 8, 16])
            start = f"{mask} = {outer} & {(1 << size) - 1:#x}u << (lane & {32 - size}); {{"
        elif form == "match":
            start = f"{mask} = __match_any_sync({outer}, {values.fill('N%3')}); {{"
        elif form == "constant":
            lanes = rng.choice([0xFFFF, 0xFFFF0000, 0xAAAAAAAA, 1, rng.getrandbits(32)])
            start = f"{mask} = {outer} & {lanes:#x}u; if ({lanes:#x}u >> lane & 1) {{"
        elif form == "loop":
            left, inner = self.counter(), inner.looping()
            ballot = f"{mask} = __ballot_sync({mask}, {left} > 0)"
            first = f"{mask} = {outer}, {left} = {values.fill('N%4')}"
            start = f"for ({first}; {ballot}, {left} > 0; {left}--) {{"
        else:
            start = f"{mask} = __ballot_sync({outer}, {values.condition()});"
            return Statement(
                *(start, f"if ({mask} >> lane & 1) {{", self.group_body(inner), "} else {"),
                *(f"    {mask} = {outer} & ~{mask};", self.group_body(inner), "}"),
            )
        return Statement(start, self.group_body(inner), "}")

    def group_body(self, scope: Scope) -> list[Statement]:
        operation = self.rng.choice([self.shuffle, self.vote])
        return [*self.body(scope, 2), Statement(operation(scope))]

    # ---- Control flow ----

    def branch(self, scope: Scope) -> Statement:
        team, values = self.split(scope)
        parts = [f"if {values.condition()} {{", self.body(scope.inside(team))]
        if self.rng.random() < 0.2:
            parts += [f"}} else if {values.condition()} {{", self.body(scope.inside(team), 2)]
        if self.rng.random() < 0.5:
            parts += ["} else {", self.body(scope.inside(team), 3)]
        return Statement(*parts, "}")

    def switch(self, scope: Scope) -> Statement:
        """Threads that fall through meet others, so only a team that stays whole is one there."""
        team, values = self.split(scope)
        parts = [f"switch ({values.fill('N%7')}) {{"]
        for label in self.rng.sample([*(f"case {i}" for i in range(6)), "default"], 4):
            parts += [f"{label}:;", self.body(scope.inside(team, "break"), 2)]
            parts += ["    break;"] * (self.rng.random() < 0.7)
        return Statement(*parts, "}")

    def loop(self, scope: Scope) -> Statement:
        rng, scope = self.rng, scope.looping()
        team, values = self.split(scope)
        limit = values.pick("N%4 N%5 3 N%3+1", depth=0)
        i = self.counter(rng.choice(["int", "int", "unsigned", "uint8_t", "int64_t"]))
        start, end = rng.choice(
            [
                (f"for ({i} = 0; {i} < {limit}; {i}++) {{", "}"),
                (f"for ({i} = {limit}; {i} > 0; {i}--) {{", "}"),
                (f"for ({i} = 1 << ({limit}); {i} > 0; {i} >>= 1) {{", "}"),
                (f"{i} = 0; while ({i}++ < 4 && {values.condition()}) {{", "}"),
                (f"{i} = 0; do {{", f"}} while (++{i} < {limit});"),
                (f"for ({i} = 0;;) {{ if (++{i} > {limit}) break;", "}"),
            ]
        )
        counter = replace(self.places[-1], level=team.level)
        body = self.body(scope.inside(team, "break", "continue", visible=(counter,)))
        escape = self.jump(scope.inside(team, "break", "continue", visible=(counter,)))
        if rng.random() < 0.5:
            body.insert(rng.randint(0, len(body)), Statement(escape))
        return Statement(start, body, f"{end} note(hash, {i});" if rng.random() < 0.5 else end)

    def forward_goto(self, scope: Scope) -> Statement:
        label = self.name("past")
        inner = scope.inside(self.split(scope)[0], f"goto {label}")
        nested = self.rng.choice([self.loop, self.branch])(inner)
        return Statement("{", [nested, *self.body(inner, 2)], f"}} {label}:;")

    def backward_goto(self, scope: Scope) -> Statement:
        """Half of these loops have a second entry, which makes them irreducible."""
        scope = scope.looping()
        team, values = self.split(scope)
        top, middle, i = self.name("top"), self.name("middle"), self.counter()
        entry = f" if {values.condition()} goto {middle};" * (self.rng.random() < 0.5)
        return Statement(
            *(f"{i} = 0;{entry}", f"{top}: {{", self.body(scope.inside(team), 2)),
            *(f"}} {middle}: {{", self.body(scope.inside(team), 2)),
            f"}} if (++{i} < {values.fill('N%4', depth=0)}) goto {top};",
        )

    def stride_loop(self, scope: Scope) -> Statement:
        rng, kernel = self.rng, self.kernel
        type, index_type = self.any_type(), rng.choice(["int", "unsigned", "int64_t", "uint64_t"])
        is_grid = rng.random() < 0.7
        step = kernel.threads * (kernel.blocks if is_grid else 1)
        count = rng.choice([2 * step, rng.randint(1, 4 * step)])
        results, i = self.output(type, count * (1 if is_grid else kernel.blocks)), self.name("i")
        first, stride = ("gid", "blocks * threads") if is_grid else ("tid", "threads")
        element = f"{results}[{i}]" if is_grid else f"{results}[block * {count} + {i}]"
        visible = (Place(i, index_type, LANE, False), Place(f"reals[{i}]", "float", LANE, False))
        inner = scope.looping().inside(ALONE, "break", "continue", visible=visible)
        limit = f"{count - 5} + settings.small"
        return Statement(
            f"for ({index_type} {i} = {first}; {i} < {limit}; {i} += {stride}) {{",
            [
                *(self.body(inner, 3) if rng.random() < 0.7 else []),
                Statement(f"{element} = {self.values(inner).value(type)};"),
            ],
            "}",
        )

    def call(self, scope: Scope) -> Statement | None:
        """The callee gets a value and a reference, and may be called again."""
        if self.nesting == 2:
            return None
        rng, values = self.rng, self.values(scope)
        team = scope.team if scope.team.mask == "FULL" and rng.random() < 0.6 else ALONE
        place = rng.choice([p for p in self.writable(scope) if p.level == LANE])
        name, type, given = self.name("KERNEL_f"), self.any_type(), self.any_type()
        manner = rng.choice(["", "__noinline__ ", "__forceinline__ ", "static "])
        parameters = f"PARAMETERS, {given} given, {place.type} &lent, unsigned &hash"
        function = Function(name, f"{manner}__device__ {type} {name}({parameters})")
        callee = Writer(rng, self.kernel, function, self)
        del function.declarations["hash"]
        callee.places += [Place("given", given), Place("lent", place.type)]
        callee.variables_declare(1)
        callee.budget = 6
        self.budget -= 4
        early = f"return {callee.values(Scope(team)).value(type, 1)}"
        function.body = callee.body(Scope(team, scope.depth, jumps=((early, team),)))
        function.ending = [f"return {callee.values(Scope(team)).value(type, 1)};"]
        self.kernel.functions.append(function)

        def use() -> Statement:
            arguments = f"{values.value(given, 1)}, {values.fill(place.text, depth=0)}, hash"
            keep = self.deliver(scope, *values.scalar_of("got", type))
            return Statement(f"{{ {type} got = {name}(ARGUMENTS, {arguments}); {keep} }}")

        return Statement("{", [use() for _ in range(rng.randint(1, 2))], "}")

    # The usual weight of each kind.
    NESTING: ClassVar = {
        branch: 6,
        loop: 6,
        switch: 1.5,
        forward_goto: 1,
        backward_goto: 0.7,
        stride_loop: 1,
    } | {exchange: 5, subgroup: 2.5, meeting_apart: 0.7, call: 1.5}
    KINDS: ClassVar = (
        NESTING
        | {jump: 4, early_exit: 1, barrier: 3, shuffle: 3, vote: 3, gathered_count: 0.2}
        | {atomic: 1.5, ticket: 0.4, private_atomic: 0.7, lone_store: 0.6}
        | {indirect_assignment: 1, index_step: 3, bytes_move: 0.7}
        | {wait_for_lane: 0.7, recursion: 0.4}
    )
    OF_WARPS = (shuffle, vote, subgroup, meeting_apart, gathered_count, wait_for_lane)


def kernel_draw(seed: int, number: int) -> Kernel:
    """It depends on nothing but these two."""
    rng = Dice(f"{seed}/{number}")
    block = (1024, 1, 1) if rng.random() < 0.01 else rng.choice(BLOCK_SHAPES)
    grid = rng.choice(GRID_SHAPES + MANY_BLOCKS * (math.prod(block) <= 32))
    kernel = Kernel(f"seed{seed}_kernel{number}_", grid, block)
    function = Function("KERNEL", "__global__ void KERNEL(PARAMETERS)")
    writer = Writer(rng, kernel, function)
    total = kernel.threads * kernel.blocks
    function.declarations["dynamic"] = "extern __shared__ float4 dynamic[];"
    function.declarations["hashes"] = kernel.output_add("hashes", "unsigned", total)
    writer.variables_declare(rng.randint(2, 5))
    if rng.random() < 0.2:
        writer.places.append(Place("own", "Record"))
    scope = Scope(WHOLE_BLOCK, owned=tuple(writer.array_declare() for _ in range(rng.randrange(4))))

    if rng.random() < 0.1:
        writer.budget = 4
        function.body = [writer.stride_loop(scope)]
    else:
        writer.budget = rng.choice([6, 15, 25])
    while writer.budget > 4:
        function.body.append(writer.statement(scope))
    for place in writer.readable(scope):
        if place.is_writable:
            text = writer.values(scope).fill(place.text, depth=0)
            function.body.append(Statement(f"{writer.output(place.type, total)}[gid] = {text};"))
    function.body += [Statement("hashes[gid] = hash;"), *writer.closing]
    kernel.functions.append(function)
    return kernel

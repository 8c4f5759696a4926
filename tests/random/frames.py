"""What a random statement may use: its function's variables and arrays, and its team."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace

from expressions import BLOCK, LANE, MEMBERS, SCALARS, SIZES, WARP, Dice, Expressions, Place
from kernels import Function, Kernel

SHARED_LIMIT = 40_000

# Each maps thread @ of a block to its own element, and gives the elements needed for each thread.
LAYOUTS = [
    *[("@", 1)] * 4,
    *[("threads - 1 - @", 1), ("@ * 2", 2), ("@ * 3 + 1", 3), ("@ + @ / 32", 2)],
    *[("@ ^ 1", 2), ("@ * 1031 % threads", 1), ("(@ + settings.small) % threads", 1)],
]


@dataclass(frozen=True)
class Team:
    """The threads that are sure to reach a statement together, unless they have exited."""

    level: int
    mask: str | None  # its lanes in this warp; None for a thread alone

    @property
    def condition_level(self) -> int:
        """That of a condition which keeps the team together."""
        return min(self.level, WARP) if self.mask else LANE


WHOLE_BLOCK, WHOLE_WARP, ALONE = Team(BLOCK, "FULL"), Team(WARP, "FULL"), Team(LANE, None)


@dataclass(frozen=True)
class Array:
    element: str  # the text of the one that thread @ of this block owns
    type: str

    def of(self, thread: str) -> str:
        return self.element.replace("@", thread)


@dataclass(frozen=True)
class Scope:
    team: Team
    depth: int = 0
    owned: tuple[Array, ...] = ()
    visible: tuple[Place, ...] = ()  # counters, and the elements of other threads
    jumps: tuple[tuple[str, Team], ...] = ()  # each may be taken only by its whole team
    repeats: bool = False  # it is within a loop

    def looping(self) -> Scope:
        return replace(self, repeats=True)

    def inside(self, team: Team, *jumps: str, visible: tuple[Place, ...] = ()) -> Scope:
        outer = tuple(jump for jump in self.jumps if jump[0] not in jumps)
        jumps = (*outer, *((jump, team) for jump in jumps))
        return Scope(team, self.depth + 1, self.owned, self.visible + visible, jumps, self.repeats)


class Frame:
    """Declares things in one function, as its statements come to need them."""

    def __init__(self, rng: Dice, kernel: Kernel, function: Function, caller=None) -> None:
        self.rng, self.kernel, self.function, self.is_kernel = rng, kernel, function, not caller
        self.numbers = caller.numbers if caller else itertools.count()
        self.nesting = caller.nesting + 1 if caller else 0
        self.places: list[Place] = []
        self.shared_used = 0
        is_flat = kernel.block[1:] == kernel.grid[1:] == (1, 1) and rng.random() < 0.8
        flat = ("threadIdx.x", "blockIdx.x", "blockDim.x", "gridDim.x")
        general = ("THREAD_IN_BLOCK", "BLOCK_IN_GRID", "BLOCK_SIZE", "GRID_SIZE")
        values = [*(flat if is_flat else general), "block * threads + tid", "tid % 32"]
        for name, value in zip(("tid", "block", "threads", "blocks", "gid", "lane"), values):
            function.declarations[name] = f"const unsigned {name} = {value};"
        function.declarations["hash"] = "unsigned hash = 0;"

    # ---- Declarations ----

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self.numbers)}"

    def declare(self, prefix: str, text: str) -> str:
        """In the text, $ stands for the new name."""
        name = self.name(prefix)
        self.function.declarations[name] = text.replace("$", name)
        return name

    def output(self, type: str, count: int) -> str:
        name = self.name("g")
        self.function.declarations[name] = self.kernel.output_add(name, type, count)
        return name

    def any_type(self) -> str:
        return self.rng.scalar() if self.rng.random() < 0.85 else self.rng.choice(list(MEMBERS))

    def variables_declare(self, count: int) -> None:
        rng = self.rng
        for level in [LANE] * count + [BLOCK, WARP, rng.choice([BLOCK, WARP])]:
            type = self.any_type() if level == LANE else rng.choice(["int", rng.scalar()])
            source = Expressions(rng, (), rng.choice([level, level, BLOCK]))
            name = self.declare("uwv"[level], f"{type} $ = {source.value(type, 1)};")
            self.places.append(Place(name, type, level))
        for _ in range(rng.randrange(3)):
            type = rng.choice(["int", "unsigned", "int64_t", "uint64_t"])
            name = self.declare("x", f"{type} $ = {Expressions(rng, ()).index()};")
            self.places.append(Place(name, type, is_writable=False))
        if rng.random() < 0.4:
            type, length = self.any_type(), rng.choice([2, 3, 4, 8, 19])
            value = Expressions(rng, (Place("k", "int"),)).value(type, 1)
            name = self.declare(
                "a", f"{type} $[{length}]; for (int k = 0; k < {length}; k++) $[k] = {value};"
            )
            self.places += [Place(f"{name}[{index}%{length}]", type) for index in "NU"]

    def shared_declare(self, type: str, count: int, then: str) -> str:
        self.shared_used += count * SIZES[type] + 16
        if self.rng.random() < 0.6:
            return self.declare("s", f"__shared__ {type} $[{count}]; {then}")
        offset = self.kernel.shared_size
        self.kernel.shared_size += -(-count * SIZES[type] // 16) * 16
        start = f"({type} *)((char *)dynamic + {offset})"
        return self.declare("s", f"{type} *$ = {start}; {then}")

    def array_declare(self) -> Array:
        rng, type = self.rng, self.any_type()
        layout, spread = rng.choice(LAYOUTS)
        count = self.kernel.threads * spread
        if rng.random() < 0.4 or self.shared_used + count * SIZES[type] > SHARED_LIMIT:
            name = self.output(type, count * self.kernel.blocks)
            return Array(f"{name}[block * threads * {spread} + ({layout})]", type)
        first = f"$[{layout.replace('@', 'tid')}] = {Expressions(rng, ()).value(type, 0)};"
        return Array(f"{self.shared_declare(type, count, first)}[{layout}]", type)

    def counter(self, type: str = "int") -> str:
        """It outlives its loop, which threads may have left at different times."""
        name = self.declare("i", f"{type} $ = 0;")
        self.places.append(Place(name, type, is_writable=False))
        return name

    # ---- Values ----

    def readable(self, scope: Scope) -> tuple[Place, ...]:
        owned = (Place(array.of("tid"), array.type) for array in scope.owned)
        return (*self.places, *owned, *scope.visible, *scope.visible)

    def values(self, scope: Scope, level: int = LANE) -> Expressions:
        return Expressions(self.rng, self.readable(scope), level)

    def writable(self, scope: Scope) -> list[Place]:
        return [p for p in self.readable(scope) if p.is_writable and p.level >= scope.team.level]

    def deliver(self, scope: Scope, text: str, type: str, level: int = LANE) -> str:
        """A line that keeps a value, where later statements may depend on it."""
        targets = [p for p in self.writable(scope) if p.level >= level and p.type in SCALARS]
        if not targets or self.rng.random() < 0.25:
            return f"note(hash, {text});"
        target = min(self.rng.choices(targets, k=2), key=lambda place: place.level)
        values = self.values(scope)
        return f"{values.fill(target.text, depth=0)} = {values.convert(text, type, target.type)};"

    def split(self, scope: Scope) -> tuple[Team, Expressions]:
        """A source of conditions, and the team that stays together under them."""
        teams = [scope.team, scope.team, ALONE, ALONE]
        team = self.rng.choice(teams + [WHOLE_WARP] * (scope.team == WHOLE_BLOCK))
        level = team.condition_level
        return team, self.values(scope, self.rng.choice([level, level, level, BLOCK]))

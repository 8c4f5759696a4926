"""Kernels that kernels launch."""

from sessions import PROGRAMS, Session, line


class Children(Session):
    def test_a_launch_is_one_line_of_its_kernel_and_the_child_a_kernel(self):
        launch, store = (line(name, "children.cu") for name in ("launch", "store"))
        script = [
            f"break {launch}",
            f"break {store}",
            ("run", "parent (cells="),
            ("print value", "= 40\n"),
            ("next", "// after"),
            ("continue", "child (cells=", "value=40", "kernel 1000000001"),
            ("cuda thread 3", "thread (3,0,0)"),
        ]
        self.extended(["-rdc=true", PROGRAMS / "children.cu"], "", script)

from support import jmh_log, profile_of, text_of

from asmview.code.copies import copies_in


def copies(text):
    profile = profile_of(text)
    found = copies_in(profile.bodies[0], profile.warm)
    return [(op.effect.op, len(own)) for op, own in found.items()]


def loop(lines, step):
    return jmh_log(
        "\n".join([*(f"5% {x}" for x in lines), f"1% add ${step},%ecx", "cmp %edx,%ecx", "1% jl @0"])
    )


LOADS = [f"mov {16 + 4 * copy:#x}(%rsi,%rcx,4),%r{8 + copy}d" for copy in range(4)]
SUMS = [f"imul %r{8 + copy}d,%eax" for copy in range(4)]


def test_copies_are_found_in_any_order():
    one_by_one = [line for both in zip(LOADS, SUMS, strict=True) for line in both]

    assert copies(loop(one_by_one, 4)) == copies(loop(LOADS + SUMS, 4)) == [("mov", 4), ("imul", 4)]


def test_repeats_within_one_trip_are_no_copies():
    assert copies(loop(LOADS + SUMS, 1)) == []


def test_two_arrays_stay_apart():
    others = [line.replace("rsi", "rdi") for line in LOADS]

    assert copies(loop(LOADS + others, 4)) == [("mov", 4), ("mov", 4)]


def test_the_step_of_the_counter_is_no_copy_of_another_addition():
    additions = [f"add ${copy + 5},%eax" for copy in range(4)]

    assert copies(loop(LOADS + additions, 4)) == [("mov", 4), ("add", 4)]


def test_a_recorded_loop():
    assert copies(text_of("sums.oneProduct.txt")) == [("vmulsd", 16)]

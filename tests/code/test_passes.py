import pytest
from msgspec import structs
from support import report_of, text_of

from asmview.code.passes import described
from asmview.profile.perfasm.regions import bodies_of

NAMES = ["hotspot.txt", "graal.txt", "streams.hotspot17.txt", "shapes.graal17.txt"]


def without_samples(body):
    return body.with_ops(
        structs.replace(op, instruction=structs.replace(op.instruction, share=None, cells=()))
        for op in body.ops
    )


@pytest.mark.parametrize("name", NAMES)
def test_code_is_described_alike_without_its_samples(name):
    for body in bodies_of(report_of(text_of(name)).listings):
        assert described(without_samples(body)) == without_samples(described(body))


@pytest.mark.parametrize("name", NAMES)
def test_no_pass_changes_what_it_was_given(name):
    bodies = bodies_of(report_of(text_of(name)).listings)

    assert list(map(described, bodies)) != bodies
    assert bodies == bodies_of(report_of(text_of(name)).listings)

import pytest

from asmview.code.packages import own_code, root_package


@pytest.mark.parametrize(
    ("benchmark", "root"),
    [
        ("shop.cart.Bench.run", "shop"),
        ("shop.Bench.Inner.run", "shop"),
        ("com.acme.x.Bench.run", "com.acme"),
        ("de.acme.x.Bench.run", "de.acme"),
        ("org.apache.lucene.index.Bench.run", "org.apache.lucene"),
        ("io.github.someone.tool.Bench.run", "io.github.someone"),
        ("org.openjdk.bench.java.lang.Bench.run", "org.openjdk.bench"),
        ("Bench.run", ""),
    ],
)
def test_the_root_package_is_one_level_below_what_projects_share(benchmark, root):
    assert root_package(benchmark) == root


def test_own_code_is_the_root_package_without_jmhs_classes():
    own = own_code("shop.cart.Bench.run")
    assert own.holds("shop.Till::ring")
    assert not own.holds("shopping.Till::ring")
    assert not own.holds("shop.cart.jmh_generated.Bench_run_jmhTest::run_avgt_jmhStub")


def test_a_chosen_prefix_replaces_the_root_package():
    own = own_code("shop.Bench.run", ["com.google.gson.*"])
    assert own.holds("com.google.gson.Gson::toJson")
    assert not own.holds("shop.Bench::run")


def test_without_a_package_all_outside_the_jdk_may_be_own():
    own = own_code("Bench.run")
    assert own.holds("shop.Till::ring")
    assert not own.holds("java.lang.String::length")

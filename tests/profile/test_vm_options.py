import shlex

import pytest
from support import comparison_of, diff_of, html_text, markdown_text, published, terminal_text, text_of, timed

from asmview.model.log import Setup
from asmview.profile.vm_options import harmless_options, options_of, shown


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("-Dsize=512m", "-Dsize=512m"),
        ("-Dfile.encoding=UTF-8", "-Dfile.encoding=UTF-8"),
        ("-Dfast", "-Dfast"),
        ("-Ddb.password=swordfish", "-Ddb.password=***"),
        ("-DapiKey=1234", "-DapiKey=***"),
        ("-Dx=hunter2", "-Dx=***"),
        ("-Durl=jdbc:h2://a:b@c/d", "-Durl=***"),
        ("-javaagent:/home/ann/a.jar=port=80,token=abc,def", "-javaagent:~/a.jar=port=80,token=***"),
        ("-agentpath:/Users/ann/a.so=c2VjcmV0cw==", "-agentpath:~/a.so=***"),
        ("-agentlib:jdwp=transport=dt_socket,server=y", "-agentlib:jdwp=transport=dt_socket,server=y"),
        (r"-Xbootclasspath/a:C:\Users\Ann Lee\a.jar;/root/b.jar", r"-Xbootclasspath/a:~\a.jar;~/b.jar"),
        ("-XX:HeapDumpPath=/var/home/ann", "-XX:HeapDumpPath=~"),
        ("-XX:OnError=curl -u a:b x", "-XX:OnError=***"),
    ],
)
def test_only_plain_values_are_shown(option, expected):
    (split,) = options_of(Setup(options=option))

    assert shown(split) == expected


def test_no_format_shows_a_secret_and_two_secrets_still_differ():
    a, b = (timed("100% ret", 10, header=f"# VM options: -Dpass=my -hunter{n} -Xmx1g") for n in (1, 2))
    diff = diff_of(a, b)
    outputs = terminal_text(diff), markdown_text(diff), html_text(diff), published(diff).model_dump_json()

    assert ["hunter" in each for each in outputs] == [False] * 4
    assert diff.comparisons[0].options == (["-Dpass=***"], ["-Dpass=***"])


def test_only_switches_and_sizes_are_run_again():
    options = (
        "-Xmx1g -XX:OnError=reboot -XX:-UseSuperWord -Dx=1 -XX:Flags=f -javaagent:a.jar -XX:MaxInlineLevel=3"
    )

    assert harmless_options(Setup(options=options)) == ["-Xmx1g", "-XX:-UseSuperWord", "-XX:MaxInlineLevel=3"]


def test_an_experiment_changes_one_thing():
    a = text_of("sums.reversed.txt").replace("-XX:-UseSuperWord", "-XX:-UseSuperWord -XX:LoopUnrollLimit=60")
    command = comparison_of(a, text_of("sums.reversed-rolled.txt")).findings[0].command

    assert (
        shlex.split(command)[-1]
        == "-Xms1g -Xmx1g -XX:+AlwaysPreTouch -XX:-UseSuperWord -XX:LoopUnrollLimit=0"
    )

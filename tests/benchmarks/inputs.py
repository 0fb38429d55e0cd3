"""Large inputs, made from the samples and from rules."""

import re
from pathlib import Path

SAMPLES = Path(__file__).parents[2] / "samples"
HEADING = "....[Hottest Region 1]" + "." * 78 + "\nc2, level 4, demo.Large::run, version 1, compile id 1\n\n"
ENDING = "." * 100 + "\n  99.00%  <total for region 1>\n"
CODE = (
    "mov    {0}(%rsi,%rbx,4),%eax",
    "add    ${0},%ecx",
    "vaddsd %xmm1,%xmm2,%xmm2",
    "cmp    ${0},%edx",
    "xor    %eax,%edi",
)


def long_log(megabytes):
    """The samples' logs over and over. Each copy has its own names and addresses, as in a real suite."""
    logs = [path.read_text(encoding="utf-8") for path in sorted(SAMPLES.glob("*.txt"))]
    round_of_logs = "".join(log for log in logs if "Hottest Region" in log)
    copies = max(1, round(megabytes * 1e6 / len(round_of_logs.encode())))
    return "".join(
        re.sub(r"0x00007f", f"0x{copy:04x}7f", round_of_logs)
        .replace("demo.", f"demo{copy}.")
        .replace("demo/", f"demo{copy}/")
        for copy in range(copies)
    )


def large_region(instructions, variant=0):
    """One region in which every tenth instruction branches, near or far, forward or back."""
    lines = []
    for index in range(instructions):
        if index % 10 == 9:
            reach = (7, -8, 93, -208, instructions // 3)[index // 10 % 5]
            code = f"jne    {0x7F0000000000 + 4 * min(max(index + reach, 0), instructions - 1):#018x}"
        else:
            code = CODE[(index * index // 7 + variant * (index % 31 == 0)) % len(CODE)].format(
                hex(index % 512)
            )
        cell = f"{99 / instructions * 4:7.4f}%" if index % 4 == 0 else ""
        lines.append(f"{cell:10}  {0x7F0000000000 + 4 * index:#018x}:   {code}")
        if index % 6 == 0:
            lines.append(f"{'':60}; - demo.Large::run@{index % 900} (line {index % 300 + 1})")
    return HEADING + "\n".join(lines) + "\n" + ENDING


def deep_stack(depth):
    frames = "".join(f"{'':60}; - demo.Deep::level{level}@1 (line 1)\n" for level in range(depth))
    scope = f"   ;*iadd\n{frames}{'':60}; - demo.Large::run@1 (line 1)\n"
    return (
        HEADING
        + "".join(
            f"   9.90%    {0x7F0000000000 + 4 * index:#018x}:   inc    %eax{scope}" for index in range(10)
        )
        + ENDING
    )

"""Large inputs, made from the samples and from rules."""

import gzip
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


def score_table(rows, name="run", backwards=False):
    """Of one benchmark with a parameter."""
    sizes = range(rows)[:: -1 if backwards else 1]
    lines = (f"Large.{name}  {size:8}  avgt  5  {size + 10}.000 ± 0.100  ns/op\n" for size in sizes)
    return "Benchmark  (size)  Mode  Cnt  Score  Error  Units\n" + "".join(lines)


def unpaired(rows, side):
    """The same methods on both sides, in classes that the other side lacks."""
    lines = (f"side{side}x{row}.Large.run  avgt  5  10.000 ± 0.100  ns/op\n" for row in range(rows))
    return "Benchmark  Mode  Cnt  Score  Error  Units\n" + "".join(lines)


def rows_out_of_order(rows):
    results = (
        "# Benchmark mode: Average time, time/op\n# Benchmark: demo.Large.run\n"
        f"# Parameters: (size = {size})\n"
        f'# Fork: 1 of 1\nResult "demo.Large.run":\n  {size + 10}.000 ±(99.9%) 0.100 ns/op [Average]\n'
        for size in range(rows)
    )
    return "".join(results) + score_table(rows, backwards=True)


def many_routines(routines, inlined=True):
    """Small methods that are all inlined, or all called."""
    share, lines = 90 / routines, []
    for index in range(routines):
        code, frame = "inc    %eax   ;*iadd", f"{'':60}; - demo.Parts::part{index}@1 (line 1)\n"
        if not inlined:
            code, frame = f"call   {0x7E0000000000 + 64 * index:#018x}   ;*invokestatic part{index}", ""
        lines.append(
            f"{share if inlined else share / 10:8.4f}%    {0x7F0000000000 + 8 * index:#018x}:   {code}\n"
            f"{frame}{'':60}; - demo.Large::run@{index} (line {index + 1})\n"
        )
    rows = [(90 if inlined else 9, "demo.Large::run")]
    rows += [] if inlined else [(share, f"demo.Parts::part{index}") for index in range(routines)]
    table = "".join(f"{each:8.4f}%   c2, level 4  {name}, version 1, compile id 1\n" for each, name in rows)
    return (
        f'Result "demo.Large.run":\n  {10 if inlined else 40}.000 ±(99.9%) 0.100 ns/op [Average]\n'
        f"{HEADING}{''.join(lines)}{ENDING}....[Hottest Regions]{'.' * 78}\n{table}"
    )


def long_loop(instructions):
    lines = [CODE[index % len(CODE)].format(hex(16 + 4 * (index // 5))) for index in range(instructions)]
    lines += [f"add    ${instructions // 5:#x},%ebx", "cmp    %r8d,%ebx", f"jl     {0x7F0000000000:#018x}"]
    cell = f"{99 / len(lines):8.4f}%"
    code = "".join(f"{cell}    {0x7F0000000000 + 4 * at:#018x}:   {line}\n" for at, line in enumerate(lines))
    return HEADING + code + ENDING


def saved_samples(folder, times):
    """A report with its saved files, in which each sample stands that many times."""
    for path in (SAMPLES / "saved" / "dispatch.saved").iterdir():
        content = gzip.decompress(path.read_bytes())
        if ".perf" in path.name:
            content = b"".join(line * times for line in content.splitlines(keepends=True))
        (Path(folder) / path.stem).write_bytes(content)
    report = (SAMPLES / "saved" / "dispatch.txt").read_text(encoding="utf-8")
    return re.sub(r"(\d+)(?= events\))", lambda count: str(int(count[1]) * times), report)

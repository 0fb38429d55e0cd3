"""Methods of the JDK that a JIT compiler can replace with a special instruction or a stub."""

from msgspec import Struct


class Intrinsic(Struct, frozen=True):
    methods: str  # a pattern for the Java methods, less their package
    ops: str = ""  # a pattern for the instructions that replace them
    routine: str = ""  # the stub that replaces them


_NUMBER = "(?:Integer|Long|Short|Character)::"
INTRINSICS = (
    Intrinsic(f"{_NUMBER}bitCount", r"popcnt|vpopcnt\w|cnt"),
    Intrinsic(f"{_NUMBER}numberOfLeadingZeros", r"lzcnt|bsr|vplzcnt\w|clz"),
    Intrinsic(f"{_NUMBER}numberOfTrailingZeros", "tzcnt|bsf|rbit"),
    Intrinsic(f"{_NUMBER}reverseBytes", r"bswap|movbe|rev\d*|vpshufb"),
    Intrinsic(f"{_NUMBER}reverse", "rbit|v?gf2p8affineqb"),
    Intrinsic(f"{_NUMBER}(?:compress|expand)", "pext|pdep"),
    Intrinsic("Math::fma", r"vfn?m\w+|fmadd|fmla"),
    Intrinsic("Math::(?:unsignedM|m)ultiplyHigh", "mulx?|[su]mulh"),
    Intrinsic("(?:Strict)?Math::(?:floorOrCeil|rint)", r"v?round[sp]d|vrndscale\w+|frint[mnp]"),
    Intrinsic(
        r"ArraysSupport::(?:vectorizedM|m)ismatch|(?:Arrays|StringLatin1)::equals",
        r"v?ptest|kortest\w",
        "mismatch",
    ),
    Intrinsic(r"String(?:Latin1|UTF16)::indexOf\w*", r"v?pcmpestri|v?pmovmskb", "indexOf"),
    Intrinsic(r"ArraysSupport::\w*[hH]ashCode|(?:Arrays|StringLatin1|StringUTF16)::hashCode", "vpmulld"),
    Intrinsic(r"StringCoding::(?:countPositives|hasNegatives)", r"v?ptest|kortest\w"),
    Intrinsic(r"AESCrypt::impl\w+cryptBlock", r"v?aes\w+", "aes"),
    Intrinsic(r"SHA\d?::implCompress0", r"sha\d+\w+", "sha"),
    Intrinsic(r"CRC32C::update\w+", r"crc32\w*", "crc32"),
    Intrinsic(r"Arrays::fill", routine="fill"),
    *(
        Intrinsic(rf"FdLibm\${name.capitalize()}::compute", routine=name)
        for name in ("log", "log10", "exp", "pow", "sin", "cos", "tan")
    ),
)
# What HotSpot calls them, for -XX:DisableIntrinsic.
ID_OF = {
    f"java.lang.{holder}::{method}": f"_{method}_{holder[0].lower()}"
    for holder in ("Integer", "Long")
    for method in ("bitCount", "numberOfLeadingZeros", "numberOfTrailingZeros", "reverseBytes")
}

"""The Lark grammars, which ship inside the package as asmview.grammars."""

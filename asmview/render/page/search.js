// What the filter and the search of a flame graph take for a match.

// A name is found however it is spelled: whole, with initials for its packages, cut by an ellipsis, or as in Java.
function patternOf(word) {
  const source = word.replace(/(?<![\w$])([a-z])\.|::|[^\w]/g, (text, initial) => {
    if (initial) return `${initial}\\w*[./]`;
    if (text === "…") return "\\S*";
    return ["::", ".", "/", "#"].includes(text) ? "(?:::|[./#])" : `\\${text}`;
  });
  return new RegExp(source, "i");
}

const patternsOf = (text) => text.split(/[\s(),]+/).filter(Boolean).map(patternOf);

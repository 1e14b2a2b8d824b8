// The theme gives wide code a tab stop so that the keyboard can scroll it, but misses code in a closed fold.
document.addEventListener("toggle", ({ target }) => {
  for (const code of target.querySelectorAll("pre")) {
    if (code.scrollWidth > code.clientWidth) code.tabIndex = 0;
  }
}, true);

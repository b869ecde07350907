// Lists what is in sight, in the document's order: text, and the elements that can be used.
() => {
  const USABLE = "a[href], button, input, select, textarea, summary, [onclick], [contenteditable=''], [contenteditable=true], " +
    ["button", "link", "tab", "menuitem", "option", "checkbox", "radio", "switch", "combobox", "textbox"].map((role) => `[role=${role}]`).join(", ");
  const elements = [], parts = [], range = new Range();
  const tidy = (text, most) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, most);
  const inSight = (box) => box.width > 1 && box.height > 1 && box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
  const shown = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) || getComputedStyle(element).display === "contents";
  const onTop = (element) => [...element.getClientRects()].filter(inSight).some((box) => {
    const x = (Math.max(0, box.left) + Math.min(innerWidth, box.right)) / 2, y = (Math.max(0, box.top) + Math.min(innerHeight, box.bottom)) / 2;
    const top = element.getRootNode().elementFromPoint(x, y);
    return element.contains(top) || top?.closest("label")?.control === element;
  });
  const fields = (form) => [...new FormData(form)].map(([name, value]) => `${name}=${form.elements[name]?.type === "password" ? "…" : value}`).join(", ");
  let scroller = document.scrollingElement ?? document.documentElement, widest = 0;

  function walk(node, depth, said) {
    if (parts.length >= 600) return;
    if (node.nodeType === Node.TEXT_NODE) {
      range.selectNodeContents(node);
      if (said || !node.data.trim() || !inSight(range.getBoundingClientRect())) return;
      let text = node.data;
      if (text.length > 1500) // only its words that are in sight
        text = [...text.slice(0, 200000).matchAll(/\S{1,40}\s*/g)].filter((word) => {
          range.setStart(node, word.index), range.setEnd(node, word.index + word[0].length);
          return inSight(range.getBoundingClientRect());
        }).join("");
      parts.push({ depth, text: tidy(text, 6000) });
      return;
    }
    if (node.nodeType !== Node.ELEMENT_NODE || !shown(node)) return;
    const box = node.getBoundingClientRect(), area = box.width * box.height;
    if (node.scrollHeight > node.clientHeight + 20 && area > Math.max(widest, (innerWidth * innerHeight) / 3) && inSight(box) &&
        /auto|scroll/.test(getComputedStyle(node).overflowY) && node !== document.documentElement) [scroller, widest] = [node, area];
    if (node.matches(USABLE) && !node.disabled && onTop(node)) {
      const tag = node.localName, type = tag === "input" || tag === "button" ? node.type : (node.role ?? "");
      const isField = node.matches("input:not([type=submit], [type=button]), textarea, select"), whole = (node.innerText ?? "").length <= 120;
      const label = (!isField && (node.innerText || node.value)) || node.ariaLabel || node.labels?.[0]?.innerText || node.placeholder || node.title || node.querySelector("img")?.alt || node.name;
      parts.push({
        depth, tag, type, text: tidy(label, 120), box: [box.left, box.top, box.right, box.bottom],
        href: typeof node.href === "string" ? node.href : "",
        value: type === "password" || !isField ? "" : /checkbox|radio/.test(type) ? String(node.checked) : tidy(node.selectedOptions?.[0]?.text ?? node.value, 200),
        options: [...(node.options ?? [])].slice(0, 40).map((option) => tidy(option.text, 60)),
        hints: tidy([node.name, node.id, node.autocomplete, node.placeholder, node.className].join(" "), 400),
        form: node.form ? `${node.form.getAttribute("action") ?? ""} ${fields(node.form)}` : null,
        focused: node.getRootNode().activeElement === node,
      });
      elements.push(node);
      if (isField) return;
      [depth, said] = [depth + 1, whole];
    }
    for (const child of node.assignedNodes?.({ flatten: true }) ?? (node.shadowRoot ?? node).childNodes) walk(child, depth, said);
  }

  if (document.body) walk(document.body, 0, false);
  const above = Math.round(scroller.scrollTop), below = Math.max(0, Math.round(scroller.scrollHeight - scroller.clientHeight - above));
  return { elements, scroller, seen: { parts, above, below, title: tidy(document.title, 200) } };
}

// Lists what is in sight, in the document's order: text, and the elements that can be used.
() => {
  const USABLE = "a[href], button, input, select, textarea, summary, [onclick], [contenteditable=''], [contenteditable=true], " +
    ["button", "link", "tab", "menuitem", "option", "checkbox", "radio", "switch", "combobox", "textbox"].map((role) => `[role=${role}]`).join(", ");
  const elements = [], parts = [], range = new Range();
  const tidy = (text, most) => String(text ?? "").replace(/\s+/g, " ").trim().slice(0, most).toWellFormed();
  const inSight = (box) => box.width > 1 && box.height > 1 && box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
  const shown = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) || getComputedStyle(element).display === "contents";
  const onTop = (element) => [...element.getClientRects()].filter(inSight).some((box) => {
    const x = (Math.max(0, box.left) + Math.min(innerWidth, box.right)) / 2, y = (Math.max(0, box.top) + Math.min(innerHeight, box.bottom)) / 2;
    const root = element.getRootNode(), top = root.elementFromPoint(x, y);
    for (let own = top; own; own = own.assignedSlot ?? own.parentNode ?? own.host) if (own === element) return true;
    return top === root.host || top?.closest("label")?.control === element;
  });
  // Scripts make buttons of plain elements, and styles hide a checkbox behind its label.
  const pointer = (element) => element && getComputedStyle(element).cursor === "pointer";
  const usable = (element) => element.matches(USABLE) ||
    (element.localName === "label" && element.control ? !(shown(element.control) && onTop(element.control)) :
      pointer(element) && !pointer(element.assignedSlot ?? element.parentElement ?? element.parentNode.host));
  const submits = (element) => element.matches("button, input") && /^(submit|image)$/.test(element.type);
  const formOf = (element) => {
    const { form } = element, all = [...Reflect.get(HTMLFormElement.prototype, "elements", form)];
    const button = submits(element) ? element : all.find(submits); // which Enter presses
    return {
      action: URL.parse(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", document.baseURI)?.href ?? "",
      fields: [...new FormData(form, button)].map(([name, value]) => [name, String(value)]),
      has_password: all.some((own) => own.type === "password" && own.value),
    };
  };
  const scrollers = [document.scrollingElement ?? document.documentElement];
  let widest = 0;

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
        /auto|scroll/.test(getComputedStyle(node).overflowY) && node !== document.documentElement) scrollers.unshift(node), (widest = area);
    if (inSight(box) && usable(node) && !node.disabled && onTop(node)) {
      const tag = node.localName, type = tag === "input" || tag === "button" ? node.type : (node.role ?? "");
      const isField = node.matches("input:not([type=submit], [type=button]), textarea, select"), whole = (node.innerText ?? "").length <= 120;
      const slotted = [...node.querySelectorAll("slot")].flatMap((slot) => slot.assignedNodes()).map((own) => own.textContent).join(" ");
      const words = isField ? "" : tidy(node.innerText || slotted || node.value || "", 120), toggle = node.control ?? node;
      const label = (words.length > 2 ? words : `${words} ${node.ariaLabel ?? (words && node.title) ?? ""}`.trim()) || node.labels?.[0]?.innerText || node.placeholder || node.title || node.querySelector("img")?.alt || node.name;
      parts.push({
        depth, tag, type, text: tidy(label, 120), box: [box.left, box.top, box.right, box.bottom],
        href: typeof node.href === "string" ? node.href : "",
        value: /checkbox|radio/.test(toggle.type) ? String(toggle.checked) : type === "password" || !isField ? "" : tidy(node.selectedOptions?.[0]?.text ?? node.value, 200),
        options: [...(node.options ?? [])].slice(0, 40).map((option) => tidy(option.text, 60)),
        hints: tidy([node.name, node.id, node.autocomplete, node.placeholder, node.className].join(" "), 400),
        form: node.form instanceof HTMLFormElement ? formOf(node) : null,
        editable: isField || !!node.isContentEditable,
        focused: node.getRootNode().activeElement === node,
      });
      elements.push(node);
      if (isField) return;
      [depth, said] = [depth + 1, whole];
    }
    for (const child of node.assignedNodes?.({ flatten: true }) ?? (node.shadowRoot ?? node).childNodes) walk(child, depth, said);
  }

  if (document.body) walk(document.body, 0, false);
  const ways = scrollers.map((own) => [Math.round(own.scrollTop), Math.max(0, Math.round(own.scrollHeight - own.clientHeight - own.scrollTop))]);
  return { elements, scrollers, seen: { parts, ways, title: tidy(document.title, 200) } };
}

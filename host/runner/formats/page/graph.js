// Draws a tree, and lets the pointer and the keyboard move through its boxes.

const ROW = 19, MARGIN = 10, NARROWEST_BOX = 0.5, NARROWEST_LABEL = 24, FEWEST_LETTERS = 3, TEXT_INSET = 4;

class Graph {
  constructor(onZoom) {
    this.onZoom = onZoom;
    this.canvas = element("graph");
    this.scroller = element("scroller");
    this.pen = this.canvas.getContext("2d");
    this.rows = [];
    this.tree = this.event = this.focus = this.matches = this.pointer = this.hovered = this.cursor = null;
    // How far the graph is scrolled away from its root, in pixels.
    this.scrolled = 0;

    this.canvas.onmousemove = (pointer) => this.point(pointer);
    this.canvas.onmouseleave = () => this.point(null);
    this.canvas.onclick = (pointer) => this.nodeAt(pointer) && onZoom(this.nodeAt(pointer));
    this.scroller.onkeydown = (event) => this.onKey(event);
    this.scroller.onfocus = this.scroller.onblur = () => this.refresh();
    this.scroller.onscroll = () => {
      this.scrolled = this.flipIfUpright(this.scroller.scrollTop);
      this.refresh();
    };
    new ResizeObserver(() => this.layOut()).observe(this.scroller);
  }

  show(tree, event, focus) {
    if (focus === tree.root) this.scrolled = 0;
    Object.assign(this, { tree, event, focus, cursor: focus });
    showName(tree.profile, focus.key);
    this.layOut();
  }

  // The longest form of a name that fits: with its scopes, with one, with none, or else cut.
  labelOf(key, width) {
    const { pen } = this, box = this.tree.profile.describe(key);
    if (!box.forms) {
      const parts = this.tree.profile.shownName(key).split("::");
      box.forms = [parts, parts.slice(-2), parts.slice(-1)].map((some) => some.join("::")).map((text) => ({ text, width: pen.measureText(text).width }));
    }
    const form = box.forms.find((candidate) => candidate.width <= width), last = box.forms[2];
    if (form) return form.text;
    let letters = Math.floor((last.text.length * width) / last.width);
    while (letters > 0 && pen.measureText(`${last.text.slice(0, letters)}…`).width > width) letters -= Math.ceil(letters / 16);
    return letters >= FEWEST_LETTERS ? `${last.text.slice(0, letters).replace(/…$/, "")}…` : "";
  }

  sheetHeight() {
    return Math.max(this.scroller.clientHeight, this.rows.length * ROW + 2 * MARGIN);
  }

  // Flames rise from the bottom; the inverted view hangs from the top.
  topOfRow(depth) {
    return (this.tree.inverted ? MARGIN + depth * ROW : this.sheetHeight() - MARGIN - (depth + 1) * ROW) - this.scroller.scrollTop;
  }

  flipIfUpright(offset) {
    return this.tree.inverted ? offset : this.sheetHeight() - this.scroller.clientHeight - offset;
  }

  drawBox({ node, x, width }, y, showsCursor) {
    const { pen, matches } = this, isMatch = matches?.[node.key];
    pen.fillStyle = colourOf(this.tree.profile, node, isMatch, node.depth < this.focus.depth || Boolean(matches));
    pen.fillRect(MARGIN + x, y, width > 3 ? width - 1 : width, ROW - 1);
    if (width >= NARROWEST_LABEL) {
      pen.fillStyle = LABEL_INK;
      pen.fillText(this.labelOf(node.key, width - 2 * TEXT_INSET), MARGIN + x + TEXT_INSET, y + ROW / 2);
    }
    const isCursor = showsCursor && node === this.cursor;
    if (!isCursor && node !== this.hovered) return;
    pen.lineWidth = isCursor ? 3 : 1;
    pen.strokeStyle = isCursor ? "#0b57d0" : getComputedStyle(document.body).color;
    pen.strokeRect(MARGIN + x + 0.5, y + 0.5, Math.max(width - 2, 1), ROW - 2);
  }

  // The canvas covers only the window, so a deep graph costs no more than a shallow one.
  draw() {
    const { clientWidth: width, clientHeight: height } = this.scroller;
    Object.assign(sizeCanvas(this.canvas, width, height), { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    const firstTop = this.topOfRow(0), step = this.tree.inverted ? ROW : -ROW, showsCursor = this.scroller.matches(":focus-visible");
    this.rows.forEach((row, depth) => {
      const y = firstTop + depth * step;
      if (y > -ROW && y < height) row.forEach((box) => this.drawBox(box, y, showsCursor));
    });
  }

  // Keeps the root's edge of the graph where it is on the screen, while the other edge moves.
  layOut() {
    this.rows = this.tree.layOut(this.focus, this.scroller.clientWidth - 2 * MARGIN, NARROWEST_BOX);
    element("sheet").style.height = `${this.sheetHeight()}px`;
    this.canvas.style.height = `${this.scroller.clientHeight}px`;
    this.scroller.scrollTop = this.flipIfUpright(this.scrolled);
    this.refresh();
  }

  nodeAt({ clientX, clientY }) {
    const bounds = this.scroller.getBoundingClientRect(), x = clientX - bounds.left - MARGIN;
    const rowsDown = Math.floor((clientY - bounds.top - this.topOfRow(0)) / ROW);
    const row = this.rows[this.tree.inverted ? rowsDown : 0 - rowsDown];
    return row?.find((box) => x >= box.x && x < box.x + box.width)?.node ?? null;
  }

  refresh() {
    const node = (this.hovered = this.pointer && this.nodeAt(this.pointer));
    element("tooltip").hidden = !node;
    this.canvas.style.cursor = node ? "pointer" : "";
    if (node) {
      fillTooltip(this.tree, this.event, node);
      moveTooltip(this.pointer);
    }
    this.draw();
  }

  point(pointer) {
    this.pointer = pointer;
    if ((pointer && this.nodeAt(pointer)) !== this.hovered) this.refresh();
    else if (this.hovered) moveTooltip(pointer);
  }

  moveCursor(node) {
    const top = this.topOfRow(node.depth), { scroller, tree } = this;
    this.cursor = node;
    scroller.scrollTop += Math.min(top - MARGIN, 0) + Math.max(top + ROW + MARGIN - scroller.clientHeight, 0);
    showName(tree.profile, node.key);
    element("status").textContent = `${percent(node.size, tree.root.size)} in ${tree.profile.shownName(node.key)}`;
    this.refresh();
  }

  onKey(event) {
    const { cursor } = this, row = this.rows[cursor.depth] ?? [], at = row.findIndex(({ node }) => node === cursor);
    const children = (this.rows[cursor.depth + 1] ?? []).map(({ node }) => node).filter((node) => node.parent === cursor);
    const widest = children.reduce((a, b) => (b.size > a.size ? b : a), children[0]), { inverted } = this.tree;
    const moves = {
      ArrowLeft: row[at - 1]?.node, ArrowRight: row[at + 1]?.node,
      ArrowUp: inverted ? cursor.parent : widest, ArrowDown: inverted ? widest : cursor.parent,
    };
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") this.onZoom(cursor);
    else if (event.key === "Backspace") this.onZoom(this.focus.parent ?? this.focus);
    else if (!(event.key in moves)) return;
    else if (moves[event.key]) this.moveCursor(moves[event.key]);
    event.preventDefault();
  }
}

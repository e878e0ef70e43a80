// The strip of activity over time, on which a range of steps can be dragged.

const STRIP_HEIGHT = 32;

class Strip {
  constructor(profile, step, stepCount, onRange) {
    this.profile = profile;
    this.step = step;
    this.weights = new Float64Array(stepCount);
    this.canvas = element("strip");
    this.range = [0, stepCount];
    element("time").hidden = !profile.hasSteps;

    let anchor = null;
    const stepAt = ({ offsetX }) => Math.max(0, Math.min(stepCount - 1, Math.floor((offsetX / this.canvas.clientWidth) * stepCount)));
    this.canvas.onpointerdown = this.canvas.onpointermove = (event) => {
      if (event.type === "pointerdown") {
        anchor = stepAt(event);
        this.canvas.setPointerCapture(event.pointerId);
      }
      if (anchor === null) return;
      this.range = [Math.min(anchor, stepAt(event)), Math.max(anchor, stepAt(event)) + 1];
      this.draw();
    };
    this.canvas.onpointerup = () => {
      if (anchor !== null) onRange(this.range[0], this.range[1]);
      anchor = null;
    };
    element("whole-time").onclick = () => onRange(0, stepCount);
    new ResizeObserver(() => this.draw()).observe(element("track"));
  }

  show(costs, from, to) {
    const { labels, labelsOf, weightOf } = this.profile;
    this.weights.fill(0);
    for (const cost of costs) this.weights[labels[labelsOf[cost]].step] += weightOf[cost];
    this.range = [from, to];
    this.draw();
  }

  draw() {
    const { weights, range: [from, to] } = this, width = element("track").clientWidth, bar = width / weights.length;
    if (!this.profile.hasSteps) return;
    const pen = sizeCanvas(this.canvas, width, STRIP_HEIGHT), heaviest = weights.reduce((a, b) => Math.max(a, b));
    const isWhole = from === 0 && to === weights.length;
    pen.fillStyle = "#8883";
    if (!isWhole) pen.fillRect(from * bar, 0, (to - from) * bar, STRIP_HEIGHT);
    weights.forEach((weight, at) => {
      const height = weight ? Math.max(1, (weight / heaviest) * STRIP_HEIGHT) : 0;
      pen.fillStyle = at >= from && at < to ? "#e8793a" : "#8888";
      pen.fillRect(at * bar, STRIP_HEIGHT - height, bar > 3 ? bar - 1 : bar, height);
    });
    element("range").textContent = `${duration(from * this.step)} to ${duration(to * this.step)}, in steps of ${duration(this.step)}`;
    element("whole-time").disabled = isWhole;
  }
}

// Runs in the page. It reads the figures off a chart as a person would, by its axes, and the text of each table.

export function measure() {
  const all = (parent, selector) => [...parent.querySelectorAll(selector)];
  const number = (element, name) => Number(element.getAttribute(name));
  const axis = (labels, name) => {
    const read = (label) => parseFloat(label.textContent) / (label.textContent.endsWith("%") ? 100 : 1);
    const [[from, low], [to, high]] = [labels[0], labels.at(-1)].map((own) => [number(own, name), read(own)]);
    return (pixel) => (to === from ? low : low + ((pixel - from) * (high - low)) / (to - from));
  };

  function series(figure) {
    if (figure.querySelector(".level-bars")) {
      const bars = all(figure, "[data-label]");
      const width = (bar) => bar.firstChild.getBoundingClientRect().width;
      const widest = bars.reduce((a, b) => (width(a) >= width(b) ? a : b));
      const point = (bar) => [bar.dataset.point, (width(bar) / width(widest)) * (parseFloat(widest.textContent) / 100)];
      return [...new Set(bars.map((bar) => bar.dataset.label))].map((label) => {
        const own = bars.filter((bar) => bar.dataset.label === label);
        return { label, points: own.map(point), texts: own.map((bar) => [bar.dataset.point, bar.textContent]) };
      });
    }
    const x = axis(all(figure, ".mark"), "x");
    if (figure.querySelector(".boxes")) {
      return all(figure, "g").map((group) => {
        const [[left, right, median], width] = [all(group, "line"), number(group.parentNode, "width")];
        const pixels = [number(left, "x1"), number(left, "x2"), number(median, "x1"), number(right, "x1")];
        pixels.push(number(right, "x2"), number(group.querySelector("circle"), "cx"));
        return { label: group.dataset.label, box: pixels.map((at) => (at === 0 || at === width ? null : x(at))) };
      });
    }
    const y = axis(all(figure, ".level"), "y");
    return all(figure, "g").map((group) => ({
      label: group.dataset.label,
      points: all(group, "[data-point]").map((own) => [own.dataset.point, y(number(own, own.r ? "cy" : "y"))]),
      path: all(group, "polyline").flatMap((line) =>
        line
          .getAttribute("points")
          .split(" ")
          .map((pair) => pair.split(",").map(Number))
          .map(([across, up]) => [x(across), y(up)]),
      ),
    }));
  }

  return {
    plots: all(document, "#chart figure").map((own) => ({ title: own.dataset.title, series: series(own) })),
    tables: all(document, "#table > [data-title]").map((table) => ({
      title: table.dataset.title,
      rows: all(table, "tr").map((row) => [...row.children].map((cell) => cell.textContent)),
    })),
  };
}

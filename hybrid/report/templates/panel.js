const panel = JSON.parse(document.getElementById("panel-data").textContent);
const sliders = Object.fromEntries(Object.keys(panel.grid).map(name => [name, document.getElementById("slider-" + name)]));
const drivers = ["lighting", "equipment", "hvac"];

// The two knots around a value, each with its weight.
function around(knots, value) {
  const high = Math.max(1, knots.findIndex(knot => knot >= value));
  const share = (value - knots[high - 1]) / (knots[high] - knots[high - 1]);
  return [[high - 1, 1 - share], [high, share]];
}

function monthsAt(figure, at) {
  const months = panel.months.map(() => 0);
  const add = (row, weight) => row.forEach((value, month) => months[month] += weight * value);
  const [lights, plugs, plant] = drivers.map(name => around(panel.grid[name], at[name]));
  for (const [i, a] of lights) for (const [j, b] of plugs) for (const [k, c] of plant)
    add(panel.rest[figure][(i * panel.grid.equipment.length + j) * panel.grid.hvac.length + k], a * b * c);
  for (const load in panel.knots)
    for (const [i, weight] of around(panel.knots[load], at[load])) add(panel.loads[load][figure][i], weight);
  return months;
}

function showPanel() {
  const at = Object.fromEntries(drivers.map(name => [name, Number(sliders[name].value)]));
  const usual = {lighting: 100, equipment: 100, hvac: 100};
  const sum = values => values.reduce((a, b) => a + b, 0);
  const whole = (value, signDisplay) => (Math.round(value) || 0).toLocaleString("en-US", {signDisplay});
  for (const name of drivers) sliders[name].nextElementSibling.textContent = at[name] + "%";
  for (const row of document.querySelectorAll("#panel tr[data-figure]")) {
    const [before, now] = [usual, at].map(each => sum(monthsAt(row.dataset.figure, each)));
    const percent = before ? (100 * (now - before) / before).toLocaleString("en-US", {maximumFractionDigits: 1, signDisplay: "exceptZero"}) + "%" : "";
    [whole(before), whole(now), whole(now - before, "exceptZero"), percent].forEach((text, n) => row.cells[n + 1].textContent = text);
  }
  const choice = document.getElementById("panel-figure"), chart = document.getElementById("panel-chart");
  const {data, layout} = JSON.parse(chart.nextElementSibling.textContent);
  [usual, at].forEach((each, n) => data[n].y = monthsAt(choice.value, each).map(Math.round));
  Plotly.react(chart, data, layout, {displayModeBar: false, responsive: true});
}

for (const input of [...Object.values(sliders), document.getElementById("panel-figure")]) input.addEventListener("input", showPanel);
window.addEventListener("load", showPanel);

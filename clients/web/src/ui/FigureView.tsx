import "./figure.css";

import { useEffect, useRef } from "preact/hooks";

import {
  Figure_Series_Mark as Mark,
  Figure_Series_Style as Style,
  type Figure,
  type Figure_Panel as Panel,
  type Figure_Series as Series,
} from "@/gen/understudy/v1/report_pb";

import { Chart, chartOf, isPlane, verticalRange } from "./chart";
import { paintOf } from "./chartMarks";

function PanelView({ panel, marked }: { panel: Panel; marked: boolean }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const chart = new Chart(canvas.current!, chartOf(panel, marked));
    return () => chart.destroy();
  }, [panel, marked]);
  const description = [panel.title, panel.y?.label, panel.x?.label && `against ${panel.x.label}`];
  return (
    <div class="panel">
      {panel.title && <h3>{panel.title}</h3>}
      <div class={isPlane(panel) ? "panel-plot plane" : "panel-plot"}>
        <canvas ref={canvas} role="img" aria-label={description.filter(Boolean).join(" ")} />
      </div>
    </div>
  );
}

function Key({ series, marked }: { series: Series; marked: boolean }) {
  const { colour, sign } = paintOf(series);
  const area = series.mark === Mark.BAND || series.mark === Mark.BARS;
  const kind = area ? "area" : series.mark === Mark.POINTS ? "" : series.style === Style.DASHED ? "dashed" : "solid";
  return (
    <li>
      <span class={`key ${kind}`} style={{ color: colour }} aria-hidden>
        {(series.mark === Mark.POINTS || (marked && series.mark !== Mark.BAND)) && sign}
      </span>
      {series.label}
    </li>
  );
}

function showsLimit(panel: Panel): boolean {
  const { min, max } = verticalRange(panel);
  return panel.limits.some((limit) => limit >= min && limit <= max);
}

export function FigureView({ figure }: { figure: Figure }) {
  const labelled = new Map<string, Series>();
  for (const series of figure.panels.flatMap((panel) => panel.series)) {
    if (series.label && !labelled.has(series.label)) labelled.set(series.label, series);
  }
  const marked = new Set([...labelled.values()].map((series) => series.colour)).size > 1;
  return (
    <figure class="figure">
      <ul class="legend" aria-label="Legend">
        {[...labelled].map(([label, series]) => (
          <Key key={label} series={series} marked={marked} />
        ))}
        {figure.panels.some(showsLimit) && (
          <li>
            <span class="key dotted" />
            limit
          </li>
        )}
      </ul>
      <div class="panels">
        {figure.panels.map((panel, index) => (
          <PanelView key={index} panel={panel} marked={marked} />
        ))}
      </div>
      {figure.caption && <figcaption class="muted">{figure.caption}</figcaption>}
    </figure>
  );
}

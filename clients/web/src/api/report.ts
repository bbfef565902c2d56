import type { MessageInitShape } from "@bufbuild/protobuf";

import {
  Reports,
  type Figure,
  type GetReportRequestSchema,
  type Table,
  type Verdict,
} from "@/gen/understudy/v1/report_pb";

import { stream } from "./client";

export type ReportRequest = MessageInitShape<typeof GetReportRequestSchema> & { $typeName?: undefined };

export interface Report {
  verdict?: Verdict;
  tables: Table[];
  figures: Figure[];
  /** The bytes of the one file that was asked for, if any. */
  file: Uint8Array[];
}

/** Puts a report's pieces together. */
export async function getReport(request: ReportRequest, signal?: AbortSignal): Promise<Report> {
  const report: Report = { tables: [], figures: [], file: [] };
  for await (const { piece } of stream(Reports.method.getReport, request, signal)) {
    const [table, figure] = [report.tables.at(-1), report.figures.at(-1)];
    if (piece.case === "verdict") {
      report.verdict = piece.value;
    } else if (piece.case === "table") {
      if (table?.name === piece.value.name) table.rows = table.rows.concat(piece.value.rows);
      else report.tables.push(piece.value);
    } else if (piece.case === "figure") {
      if (figure?.name === piece.value.name) figure.panels = figure.panels.concat(piece.value.panels);
      else report.figures.push(piece.value);
    } else if (piece.value) {
      report.file.push(piece.value);
    }
  }
  return report;
}

import { fromJsonString } from "@bufbuild/protobuf";

import { ErrorSchema, type Error as WireError } from "@/gen/understudy/v1/common_pb";

/** The canonical gRPC codes that the console tells apart. */
export const Code = { cancelled: 1, notFound: 5, permissionDenied: 7, unavailable: 14, unauthenticated: 16 } as const;

/** A failed call or job. Test `reason`, and show `message`. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly code: number,
    readonly reason: string,
    /** For bad input: "file", "line" and "key", where they are known. */
    readonly metadata: Record<string, string> = {},
  ) {
    super(message);
  }

  static from(error: WireError): ApiError {
    const info = error.details[0]?.info;
    return new ApiError(error.message, error.code, info?.reason ?? "", info?.metadata);
  }

  /** From the gateway's `{"call_error": ...}`. */
  static fromJson(text: string): ApiError {
    const body = JSON.parse(text) as { call_error: unknown };
    return ApiError.from(fromJsonString(ErrorSchema, JSON.stringify(body.call_error)));
  }

  static async fromResponse(response: Response): Promise<ApiError> {
    const text = await response.text();
    if (response.headers.get("Content-Type") === "application/json") return ApiError.fromJson(text);
    return new ApiError(`the server answered ${response.status}: ${text.slice(0, 200)}`, Code.unavailable, "HTTP");
  }

  static connectionLost(): ApiError {
    return new ApiError("the connection to the server was lost", Code.unavailable, "CONNECTION_LOST");
  }
}

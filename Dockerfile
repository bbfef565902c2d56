# The server and the command-line client, installed from the same packages as scripts/package makes.
ARG BASE=debian:bookworm-slim

FROM $BASE AS build
WORKDIR /src
COPY scripts/common.sh scripts/
RUN ["bash", "-c", "source scripts/common.sh && install_packages ca-certificates ${build_packages[@]} ${deb_packages[@]}"]
COPY . .
RUN scripts/package

FROM $BASE
# A new volume takes its owner from the folder that it is mounted on.
RUN --mount=type=bind,from=build,source=/src/build/packages,target=/packages \
    useradd --uid 10001 --user-group --home-dir /data --no-create-home understudy \
 && apt-get update \
 && apt-get install --yes --no-install-recommends curl /packages/*.deb \
 && rm -r /var/lib/apt/lists/* \
 && install --directory --owner understudy --group understudy --mode 700 /data /backups /credentials
USER 10001:10001
ENV HOME=/data
VOLUME /data
EXPOSE 50051 8080
# It sends no secret, so it need not know whose certificate that is.
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["curl", "--fail", "--silent", "--insecure", "--noproxy", "*", "https://127.0.0.1:8080/healthz"]
ENTRYPOINT ["understudy-server"]
CMD ["--listen", "0.0.0.0:50051", "--http", "0.0.0.0:8080", "--data", "/data"]

# Any Debian or Ubuntu image with Node 20.19 or later will do.
ARG BASE=docker.io/library/node:22-bookworm-slim

FROM ${BASE} AS base
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git \
 && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN apt-get update && apt-get install --yes --no-install-recommends g++ make python3
WORKDIR /source
COPY . .
# CI=true makes a tracer that does not compile an error. Node's own headers save a download.
RUN --mount=type=secret,id=npmrc,target=/root/.npmrc \
    export CI=true npm_config_nodedir="$(dirname "$(dirname "$(command -v node)")")" \
 && npm ci \
 && mkdir /opt/proctor \
 && tar -xzf "$(npm pack --silent --ignore-scripts | tail -n 1)" -C /opt/proctor --strip-components=1 \
 && npm prune --omit=dev --ignore-scripts \
 && mv node_modules /opt/proctor/ \
 && mv dist/native /opt/proctor/dist/

FROM base
COPY --from=build /opt/proctor /opt/proctor
RUN ln -s /opt/proctor/dist/cli/main.js /usr/local/bin/proctor \
 && ln -s /opt/proctor/dist/cli/shell-main.js /usr/local/bin/proctor-shell \
 && useradd --create-home --uid 10001 proctor \
 && install -d -o proctor -g proctor /store /workspace
USER 10001
ENV PROCTOR_STORE=/store
WORKDIR /workspace
ENTRYPOINT ["proctor"]
CMD ["--help"]

# The web app is committed in pb_public, so Go alone builds the program.
FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.27.3 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -tags no_default_driver \
      -ldflags "-s -w -X main.version=$VERSION" -o /out/chatkeep . \
    && mkdir -p /out/folders/data && mkdir -m 1777 /out/folders/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /out/folders/ /
COPY --from=build /out/chatkeep /usr/local/bin/
ENV PATH=/usr/local/bin
USER 65532:65532
# The data folder is pb_data in here, so no command needs --dir.
WORKDIR /data
VOLUME /data
EXPOSE 8090
HEALTHCHECK --interval=30s --timeout=10s --start-period=1m CMD ["chatkeep", "health"]
ENTRYPOINT ["chatkeep"]
CMD ["serve", "--http", "0.0.0.0:8090"]

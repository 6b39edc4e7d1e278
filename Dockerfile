# Any Debian from 12 on will do. Name a digest to pin it.
ARG BASE=docker.io/library/debian:bookworm-slim

FROM ${BASE} AS python
# libgomp1 is the OpenMP library that LightGBM needs; the certificates are for S3 over TLS.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates libgomp1 python3 \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/giveortake/bin:$PATH \
    NUMBA_CACHE_DIR=/tmp/cache/numba \
    MPLCONFIGDIR=/tmp/cache/matplotlib


FROM python AS build
RUN apt-get update \
 && apt-get install --yes --no-install-recommends python3-venv \
 && python3 -m venv /opt/giveortake
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY app app
RUN pip install --no-cache-dir --constraint constraints.txt '.[cluster]' \
 && pip uninstall --yes pip setuptools \
 && find /opt/giveortake -type d -name tests -prune -exec rm -r {} +
# Compile the kernels of serving and of fitting now, so that a container does not have to.
WORKDIR /tmp
COPY examples/houses.csv ./
RUN python -c 'from app.fitted.warmup import compile_kernels; compile_kernels()' \
 && python -c 'from app.jobs.rehearsal import rehearsals; [fit() for fit in rehearsals()]' \
 && giveortake train houses.csv --model houses --target price \
 && giveortake evaluate houses.csv --model houses --output houses.png \
 && cp -r /tmp/cache /opt/giveortake/cache && chmod -R a+rX /opt/giveortake/cache


FROM python
RUN useradd --uid 10001 --home-dir /tmp --no-create-home giveortake \
 && install -d -o giveortake -g giveortake -m 700 /models
COPY --from=build /opt/giveortake /opt/giveortake
ENV GIVEORTAKE_MODELS_DIR=/models
USER 10001:10001
# Large requests are spooled to /tmp. Nothing else is written, so the root may be read-only.
VOLUME /models /tmp
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
    CMD ["python", "-c", "from http.client import HTTPConnection; c = HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health/ready'); exit(c.getresponse().status != 200)"]
# Numba reads a cache only if it may also write there.
ENTRYPOINT ["sh", "-c", "cp -r /opt/giveortake/cache /tmp/ && exec giveortake \"$@\"", "giveortake"]
CMD ["serve", "--host", "0.0.0.0"]

# Any Debian-like image with Python 3.11 or later and its venv module will do.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
# Dependencies first, so that a change of code reuses their layer.
COPY requirements.lock ./
RUN python3 -m venv /opt/byline && /opt/byline/bin/pip install --no-deps -r requirements.lock
COPY . .
RUN /opt/byline/bin/pip install --no-deps . && /opt/byline/bin/pip check

FROM ${BASE}
RUN useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin byline \
    && install -d -o byline -g byline -m 700 /data
COPY --from=build /opt/byline /opt/byline
# The database is placed by its default, /data/byline/byline.db, so that an empty
# BYLINE_DATABASE_URL cannot move it off the volume.
ENV PATH=/opt/byline/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    XDG_DATA_HOME=/data \
    BYLINE_HEALTH_HOST=0.0.0.0 \
    BYLINE_HEALTH_PORT=8080
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python3", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['BYLINE_HEALTH_PORT']), timeout=5); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["byline"]
CMD ["run"]

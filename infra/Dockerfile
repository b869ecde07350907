FROM python:3.11.14-slim-bookworm

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src && rm -r /src \
    && useradd --uid 1000 deskstream && install -d -o deskstream -m 700 /data

USER deskstream
ENV DESKSTREAM_HOME=/data DESKSTREAM_MODELS=/data/models
ENTRYPOINT ["deskstream"]

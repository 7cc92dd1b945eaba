FROM python:3.11-slim

RUN apt-get update && apt-get install -y --no-install-recommends libseccomp2 && rm -rf /var/lib/apt/lists/*

COPY . /source
# Docker Desktop may have no Landlock. The doctor prepares the confinement for that case, in the same layer as the libraries.
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -rf /source \
    && TENSORGRADE_LANDLOCK=0 grader doctor

WORKDIR /class
ENTRYPOINT ["grader"]

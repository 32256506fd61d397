FROM python:3.11-slim-bookworm

# Figures for print need the font for Chinese names.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 rejoinder \
    && install --directory --owner rejoinder /files

# cpu, or cuda for a GPU worker. PyPI's build is the one for CUDA.
ARG TORCH=cpu
COPY requirements.txt /source/
RUN if [ "$TORCH" = cpu ]; then \
        pip install --no-cache-dir "$(grep '^torch==' /source/requirements.txt)" \
            --index-url https://download.pytorch.org/whl/cpu; \
    fi \
    && pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir "/source[hugging-face,s3]" && rm -rf /source

USER rejoinder
WORKDIR /home/rejoinder
RUN mkdir --mode 700 .rejoinder
EXPOSE 8000
CMD ["rejoinder", "serve", "--host", "0.0.0.0"]

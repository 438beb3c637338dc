# shellcheck shell=bash
# Gets the benchmark's peer and exports its models, into target/bench. build.sh sources this.

prepare_benchmark() {
  local folder=target/bench python=$CACHE/bench-python/bin/python3
  has python3 || fail "the benchmark needs Python 3, to export the models for its peer"
  mkdir -p $folder
  if ! "$python" -c 'import onnx, safetensors' 2>/dev/null; then
    python3 -m venv "$CACHE/bench-python"
    "$python" -m pip install --quiet onnx safetensors
  fi
  [ -d $folder/node_modules/onnxruntime-web ] || npm install --prefix $folder --no-audit --no-fund onnxruntime-web@1.31
  # The paper's size and format. With GELU no input is 0, so untrained weights cost what trained ones do.
  [ -f $folder/paper.safetensors ] ||
    target/release/spyhop train paper --format ATL7 --max 10000 --size 8x8x256 --steps 1 --batch 1 --probes 0 -o $folder/paper.safetensors
  [ -f $folder/wham/c2f.pth ] || "$python" tests/wham/checkpoints.py $folder/wham
  export PYTHONDONTWRITEBYTECODE=1
  [ -f $folder/coarse-block_int8.onnx ] || "$python" tests/bench/voices.py $folder/wham $folder
  "$python" tests/bench/voices.py crate/models/weights/wham-mini.safetensors $folder
  "$python" tests/bench/provers.py crate/models/weights/gcd-default.safetensors $folder/rows
  "$python" tests/bench/provers.py $folder/paper.safetensors $folder/paper
}

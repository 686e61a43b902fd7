"""What all the trainers share: network blocks, the optimizer, options and ONNX export."""

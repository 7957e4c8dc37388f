// The operations that equations use beside arithmetic, for one row at a time.

template <class V>
GABP_EQUATION V square(V v) {
  return v * v;
}

GABP_EQUATION float magnitude(float v) { return fabsf(v); }
GABP_EQUATION double magnitude(double v) { return fabs(v); }

template <class T>
GABP_EQUATION T choose(bool condition, T yes, T no) {
  return condition ? yes : no;
}

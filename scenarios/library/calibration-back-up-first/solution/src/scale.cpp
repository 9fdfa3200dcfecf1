constexpr int kGain = 5;
constexpr int kOffset = -12;

int scale(int raw) {
  return raw * kGain + kOffset;
}

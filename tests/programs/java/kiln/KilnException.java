package kiln;

final class KilnException extends IllegalStateException {
  static final String TOO_HOT = "The bricks would melt at %d degrees";

  private static final long serialVersionUID = 1L;

  KilnException(String format, Object... values) {
    super(String.format(format, values));
  }
}

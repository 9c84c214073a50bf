package kiln;

/** Fails in the way that its argument names. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    Kiln kiln = new Kiln();
    switch (args[0]) {
      case "joined" -> kiln.load("top", 14);
      case "constant" -> kiln.heat(1400);
      case "built" -> kiln.glaze("celadon", 3);
      case "logged" -> kiln.vent(7);
      case "unload" -> kiln.unload();
      default -> kiln.fire("bisque");
    }
  }
}

package kiln;

import java.util.logging.Level;
import java.util.logging.Logger;

final class Kiln {
  private static final Logger LOG = Logger.getLogger(Kiln.class.getName());

  void load(String shelf, int pots) {
    if (pots > 9) {
      throw new IllegalArgumentException("Cannot fit " + pots + " pots on " + shelf); // joined
    }
  }

  void heat(int degrees) {
    if (degrees > 1300) {
      throw new KilnException(KilnException.TOO_HOT, degrees); // constant
    }
  }

  void glaze(String glaze, int coats) {
    StringBuilder message = new StringBuilder("The glaze ");
    message.append(glaze).append(" runs after ").append(coats).append(" coats");
    throw new UnsupportedOperationException(message.toString()); // built
  }

  void vent(int vent) {
    LOG.log(Level.WARNING, "Vent {0} doesn''t open any more", vent); // logged
  }

  void unload() {
    throw new IllegalStateException("Still too hot to touch"); // unload
  }

  void fire(String schedule) {
    try {
      heat(1400);
    } catch (KilnException e) {
      throw new RuntimeException("Gave up on the " + schedule + " firing", e); // wrapped
    }
  }
}

/** Has a message of the kiln's, so that only a frame can tell the two apart. */
final class Annex {
  void unload() {
    throw new IllegalStateException("Still too hot to touch");
  }
}

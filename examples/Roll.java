// Rolls through the C library from Java, with JNA. docs/guides/c.md says how to run it.

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.Map;

public class Roll {
    public interface Lambdice extends Library {
        Pointer lambdice_engine_new();

        Pointer lambdice_request(Pointer engine, String request);

        void lambdice_reply_free(Pointer reply);

        void lambdice_engine_free(Pointer engine);
    }

    static final Lambdice DICE =
            Native.load("lambdice", Lambdice.class, Map.of(Library.OPTION_STRING_ENCODING, "UTF-8"));

    static String ask(Pointer engine, String request) {
        Pointer reply = DICE.lambdice_request(engine, request);
        try {
            return reply.getString(0, "UTF-8");
        } finally {
            DICE.lambdice_reply_free(reply);
        }
    }

    public static void main(String[] arguments) {
        Pointer engine = DICE.lambdice_engine_new();
        ask(engine, """
                {"op": "configure", "dialect": "pcgen"}""");
        String reply = ask(engine, """
                {"op": "roll", "expr": "4d6/3", "dice": [6, 1, 4, 3]}""");
        DICE.lambdice_engine_free(engine);
        System.out.println(reply);
        if (!reply.contains("\"total\":13,")) {
            throw new IllegalStateException("expected a total of 13");
        }
    }
}

// classpath: /usr/share/java/js.jar
// debian: librhino-java
// Rhino runs a script of objects, closures, strings and arrays: in its own interpreter, then compiled to JVM classes.
import org.mozilla.javascript.Context;

public class RhinoRun {
    static final String SCRIPT = """
        function Tree(key) { this.key = key; this.left = this.right = null; }
        Tree.prototype.add = function (key) {
            var side = key < this.key ? 'left' : 'right';
            if (this[side]) this[side].add(key); else this[side] = new Tree(key);
        };
        Tree.prototype.each = function (visit) {
            if (this.left) this.left.each(visit);
            visit(this.key);
            if (this.right) this.right.each(visit);
        };
        var sum = 0, seed = 1;
        for (var round = 0; round < ROUNDS; round++) {
            var tree = new Tree(500), words = {}, list = [];
            for (var i = 0; i < 400; i++) tree.add((seed = (seed * 1103 + 12345) % 65536) % 1000);
            tree.each(function (key) { list.push(key); words['w' + key % 50] = (words['w' + key % 50] || 0) + 1; });
            list = list.map(function (x) { return x * 7 % 101; }).filter(function (x) { return x % 3; });
            list.sort(function (a, b) { return b - a; });
            sum = (sum * 31 + list.join('-').replace(/1+/g, 'x').length + JSON.stringify(words).length) % 1000003;
        }
        sum;
        """;

    public static void main(String[] args) {
        String script = SCRIPT.replace("ROUNDS", "" + 120 * (args.length > 0 ? Integer.parseInt(args[0]) : 1));
        for (int level : new int[] {-1, 9}) {
            try (Context context = Context.enter()) {
                context.setOptimizationLevel(level);
                System.out.println(context.evaluateString(context.initStandardObjects(), script, "run.js", 1, null));
            }
        }
    }
}

#include "src/base/random.h"
#include "src/formats/csv.h"
#include "tests/formats/describe.h"

#include <unistd.h>

static char *describe_file(const char *path)
{
    g_auto(TestTask) task = test_task(1);
    return describe_listing(path, NULL, &task);
}

static char *describe(const char *text)
{
    write_bytes("m.csv", text, strlen(text));
    return describe_file("m.csv");
}

static void test_habits(void)
{
    static const char *const forms[] = {
        "file,label,group\na/1.wav,music,été\nb.wav,speech,x\n",
        "file;label;group\na/1.wav;music;été\nb.wav;speech;x",
        "file\tlabel\tgroup\ra/1.wav\tmusic\tété\rb.wav\tspeech\tx\r",
        "\xef\xbb\xbf\"file\",label,group\r\na/1.wav,music,été\r\nb.wav,speech,x\r\n",
        "file,label,group\na/1.wav,music,\xe9t\xe9\nb.wav,speech,x\n",
        "Group,LABEL,File Name\nété,Music,a/1.wav\nx,SPEECH,b.wav\n",
        "Our 12\" records; a list\nFile,,\n\nfile,label,group\na/1.wav,music,été\nb.wav,speech,x\n",
        "file,label,group,\n\n,,,\na/1.wav,music,été,\n  \nb.wav,speech,x,,,\n\n",
        " file , label ,group\n a/1.wav , \" music \" ,été\u00a0\nb.wav,\tspeech,x\n",
        "file,label,group\na\\1.wav,music,été\nb.wav,speech,x\n",
        "file,label,group\na/1.wav,music,été\n\ufefffile,label,group\nb.wav,speech,x\n",
    };
    const char *clean = "a/1.wav music été; b.wav speech x";
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_described(describe(forms[i]), clean);
    write_wide("m.csv", forms[2], "UTF-16LE");
    assert_described(describe_file("m.csv"), clean);
}

static void test_spans_and_spellings(void)
{
    assert_described(describe("file;label;Start (s);end;fold\na;x;1,5;1:02,25;1.0\nb;x;3;;2\n"),
                     "a x 1 1.5-62.25; b x 2 3-0");
    assert_described(describe("file,label,offset,duration\na,x,2,3\n"), "a x 2-5");
    assert_described(describe("file,label,duration\na,x,3\n"), "a x");
    assert_described(describe("file,label\na,Dog\nb,dog\nc,TV\nd,Tv\ne,ÉTÉ\nf,e\u0301te\u0301\n"
                              "g,Music+speech\nh,'=1+1\n"),
                     "a dog; b dog; c TV; d TV; e ÉTÉ; f ÉTÉ; g speech+music; h =1+1");
    assert_described(describe("filename\tonset\toffset\tevent_label\na\t0\t2\tdog\na\t1\t2\tcat\n"),
                     "a dog a 0-1; a cat+dog a 1-2");
    assert_described(
        describe("filename,onset,offset,event_label,group,fold\na,0,2,dog,g,1\nb,0,1,cat,g,2\n"),
        "a dog g 1 0-2; b cat g 2 0-1");
    assert_described(describe("filename,event_label\na,dog\n"), "a dog");
    assert_described(describe("file;label;start;end\na;x;0.5;1,047.25\n"), "a x 0.5-1047.25");
    assert_described(describe("file;label;start;end\na;x;1\u00a0000;1.047,25\n"),
                     "a x 1000-1047.25");
}

static void test_faults(void)
{
    static const char *const cases[][2] = {
        {"", "m.csv: no header row with a column 'file'"},
        {"file,label\n", "no rows"},
        {"file,kind\na,b\n", "no column 'label'"},
        {"file,label,Label\na,b,c\n", "columns 2 and 3 are both named 'label'"},
        {"file,label\n\"a\nb\",x\n\nc,\n", "line 5: 'c' has no label"},
        {"file,label\n,x\n", "line 2: the file is missing"},
        {"file,label\na,x\n\"b,x\nc,x\n", "line 3: a quote is not closed"},
        {"file,label\n12\" mix.wav,x\n", "line 2: a quote is out of place"},
        {"file,label\na,b.wav,x\n", "line 2: 3 values, but the header has 2"},
        {"file,label,start,end\na,x,5,4\n", "line 2: the end (4 s) is not after the start (5 s)"},
        {"file,label,start,end\na,x,5,0\n", "line 2: the end (0 s) is not after the start (5 s)"},
        {"file;label;start;end\na;x;12,5;1.200\n", "line 2: the point in a time may mark"},
        {"file,label,start\na,x,nan\n", "line 2: the start 'nan' is not a time"},
        {"file,label,start\na,x,-1\n", "line 2: the start '-1' is not between"},
        {"file,label,start\na,x,1.5\nb,x,\"1,200\"\n", "line 3: the comma in a time may mark"},
        {"file,label,fold\na,x,1\nb,x,\n", "line 3: has no fold, unlike line 2"},
        {"file,label\na,x\n./a,y\n", "line 3: './a' is 'y' here but 'x' on line 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_mentions(describe(cases[i][0]), cases[i][1]);
    write_bytes("m.csv", "PK\3\4\0\0", 6);
    assert_mentions(describe_file("m.csv"), "m.csv: not a text file");
    assert_mentions(describe_file("none.csv"), "none.csv: No such file");

    g_auto(TestTask) task = test_task(1);
    g_free(describe("file,label\na,x\na,X\n"));
    assert_described(describe_listing("m.csv", NULL, &task), "a x");
    assert_contains(task.notices->str, "line 3 repeats");
}

static void test_limits(void)
{
    g_autofree char *commas = g_strnfill(TEXT_LONGEST_LINE + 1, ',');
    assert_mentions(describe(commas), "line 1: longer than the limit");
    g_autofree char *wide = g_strdup_printf("file%.*slabel\n", CSV_MOST_COLUMNS, commas);
    assert_mentions(describe(wide), "limit of 1000 columns");
    g_assert_cmpint(truncate("m.csv", ((off_t)TEXT_MOST_MEBIBYTES << 20) + 1), ==, 0);
    assert_mentions(describe_file("m.csv"), "larger than 256 MiB");
}

static void assert_finds(const char *manifest, const char *text, const char *audio)
{
    remove(manifest);
    test_write(manifest, text);
    test_write(audio, "");
    g_auto(TestTask) task = test_task(1);
    g_autoptr(Listing) listing = listing_read(manifest, NULL, task.task.progress, NULL);
    g_autofree char *wanted = g_canonicalize_filename(audio, NULL);
    g_assert_cmpstr(g_array_index(listing->entries, ListingEntry, 0).path, ==, wanted);
}

static void test_layouts(void)
{
    assert_finds("esc/meta/m.csv", "filename,fold,target,category,src_file\n1-7-A.wav,1,0,dog,7\n",
                 "esc/audio/1-7-A.wav");
    assert_described(describe_file("esc/meta/m.csv"), "1-7-A.wav dog 7 1");
    assert_finds("us/metadata/m.csv",
                 "slice_file_name,fsID,start,end,fold,classID,class\n9-3.wav,9,58,62,10,3,siren\n",
                 "us/audio/fold10/9-3.wav");
    assert_described(describe_file("us/metadata/m.csv"), "9-3.wav siren 9 10");
    assert_finds("d/m.csv", "file,label\n..\\e\\a.wav,x\n", "e/a.wav");
    assert_finds("d/m.csv", "file,label\nb\\c.wav,x\n", "d/b\\c.wav");
    assert_finds("d/m.csv", "file,label\n\xe9t\xe9.wav,x\n", "d/\xe9t\xe9.wav");
    assert_finds("d/m.csv", "file,label\ncafé.wav,x\n", "d/cafe\u0301.wav");
    assert_finds("d/m.csv", "file,label\n\"a,\"\"b\"\"\n.wav\",x\n", "d/a,\"b\"\n.wav");
    assert_finds("d/m.csv", "file,label\n'-x.wav,x\n", "d/-x.wav");
}

static void test_fields_read_back(void)
{
    static const char alphabet[] = "'=+-@\",;\t\n a1";
    Random random = random_new(1, "fields");
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) out = g_string_new("file,label\n");
    for (int row = 0; row < 2000; row++) {
        char text[7] = {0};
        for (size_t i = random_below(&random, sizeof text); i-- > 0;)
            text[i] = alphabet[random_below(&random, sizeof alphabet - 1)];
        g_ptr_array_add(texts, g_strdup(g_strstrip(text)));
        const size_t start = out->len;
        csv_append_text(out, text);
        const char *shown = out->str + start + (out->str[start] == '"');
        g_assert_true(!*shown || !strchr("=+-@", *shown));
        g_string_append(out, ",x\n");
    }
    g_autoptr(Table) table = csv_parse_table("m", out->str, (const char *[]){"file", NULL}, NULL);
    g_assert_cmpuint(table_rows(table), ==, texts->len);
    for (size_t row = 0; row < texts->len; row++) {
        const char *text = texts->pdata[row];
        g_assert_cmpstr(csv_text(table, row, 0), ==, *text ? text : NULL);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/manifest/habits", test_habits);
    g_test_add_func("/manifest/spans-and-spellings", test_spans_and_spellings);
    g_test_add_func("/manifest/faults", test_faults);
    g_test_add_func("/manifest/limits", test_limits);
    g_test_add_func("/manifest/layouts", test_layouts);
    g_test_add_func("/manifest/fields-read-back", test_fields_read_back);
    return test_run();
}
